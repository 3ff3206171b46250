#include "engine/triage/stack.h"

#include "support/files.h"
#include "support/hash.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { MAX_SHOWN_FRAMES = 32 };

frames_t stack_resolve(const struct triage_options *options, const code_addresses_t *addresses) {
  frames_t stack = {0};
  VEC_EACH (address, addresses) {
    size_t count = 0;
    const struct symbol *symbols =
        symbolizer_find(options->symbolizer, address->module, address->offset, &count);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
      const struct site_info *entry = *symbol->file
                                          ? sites_function(options->sites.of[VARIANT_SANITIZER],
                                                           symbol->file, symbol->linkage_name)
                                          : NULL;
      VEC_PUSH(&stack, (struct stack_frame){symbol, entry ? entry->role : ROLE_SYSTEM});
    }
  }
  return stack;
}

size_t stack_owner(const frames_t *stack) {
  size_t owner = 0;
  while (owner < stack->count && stack->items[owner].role == ROLE_SYSTEM)
    owner++;
  return owner;
}

bool stack_has_role(const frames_t *stack, enum role role) {
  VEC_EACH (frame, stack)
    if (frame->role == role) return true;
  return false;
}

bool stack_passes(const frames_t *stack, const char *function) {
  for (size_t i = 0, owner = stack_owner(stack); i < owner; i++)
    if (strncmp(stack->items[i].symbol->function, function, strlen(function)) == 0) return true;
  return false;
}

static uint64_t hash_without_spaces(const char *line) {
  uint64_t hash = 0;
  for (; *line; line++)
    if (!isspace((unsigned char)*line)) hash = hash_number((unsigned char)*line, hash);
  return hash;
}

/* Hashes the line's text, and how many lines of its function up to there have that same text. */
static uint64_t hash_line(const struct symbol *symbol) {
  struct bytes source = {0};
  VEC(uint64_t) lines = {0};
  char *rest = file_read(symbol->file, &source) ? (char *)source.data : NULL;
  for (uint32_t number = 1; rest && number <= symbol->line; number++) {
    const char *line = strsep(&rest, "\n");
    if (number >= symbol->function_line || number == symbol->line)
      VEC_PUSH(&lines, hash_without_spaces(line));
  }
  uint64_t text = lines.count ? lines.items[lines.count - 1] : symbol->line - symbol->function_line;
  uint64_t repeats = 0;
  VEC_EACH (line, &lines)
    repeats += *line == text;
  VEC_FREE(&lines);
  bytes_free(&source);
  return hash_number(repeats, text);
}

static bool has_branch(const struct sites *sites, const char *file, uint32_t line) {
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->line == line && site->kind == SITE_DIRECTION && strcmp(site->file, file) == 0)
      return true;
  }
  return false;
}

bool stack_skips_assertion(const struct triage_options *options, const frames_t *stack) {
  const struct symbol *entered = NULL;
  VEC_EACH (frame, stack)
    if (frame->role == ROLE_LIBRARY) entered = frame->symbol;
  if (!entered) return false;
  struct bytes source = {0};
  char *rest = file_read(entered->file, &source) ? (char *)source.data : NULL;
  bool skips = false;
  for (uint32_t number = 1; rest && !skips && number < entered->line; number++) {
    const char *line = strsep(&rest, "\n");
    skips = number >= entered->function_line &&
            (strstr(line, "assert(") || strstr(line, "ASSERT(")) &&
            !strstr(line, "static_assert") &&
            !has_branch(options->sites.of[VARIANT_COVERAGE], entered->file, number);
  }
  bytes_free(&source);
  return skips;
}

static struct frame shown_frame(const struct triage_options *options, const struct symbol *symbol) {
  return (struct frame){xstrdup(*symbol->function ? symbol->function : "??"),
                        *symbol->file ? xstrdup(path_shown(options->root, symbol->file)) : NULL,
                        symbol->line};
}

struct finding stack_finding(const struct triage_options *options, const frames_t *stack,
                             size_t place, const char *kind, bool whole_function) {
  const struct symbol *symbol = stack->items[place].symbol;
  struct finding finding = {.kind = xstrdup(kind), .place = shown_frame(options, symbol)};
  uint64_t id = hash_text(kind, whole_function ? 0 : hash_line(symbol));
  id = hash_text(path_shown(options->root, symbol->file), hash_text(symbol->linkage_name, id));
  snprintf(finding.id, sizeof finding.id, "%08" PRIx32, (uint32_t)id);

  /* From the system function that the project called, out to the project's outermost frame. */
  size_t first = stack_owner(stack), end = stack->count;
  while (end > first && stack->items[end - 1].role == ROLE_SYSTEM)
    end--;
  for (size_t i = first ? first - 1 : 0; i < end && finding.stack.count < MAX_SHOWN_FRAMES; i++)
    VEC_PUSH(&finding.stack, shown_frame(options, stack->items[i].symbol));
  return finding;
}
