#include "engine/triage/stack.h"

#include "engine/triage/source_text.h"
#include "support/files.h"
#include "support/hash.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { MAX_SHOWN_FRAMES = 32 };

static enum role role_of(const struct triage_options *options, const struct symbol *symbol) {
  const char *files[] = {symbol->file, symbol->function_file};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    const struct site_info *entry = *files[i] ? sites_function(options->sites.of[VARIANT_SANITIZER],
                                                               files[i], symbol->linkage_name)
                                              : NULL;
    if (entry) return entry->role;
  }
  return ROLE_SYSTEM;
}

frames_t stack_resolve(const struct triage_options *options, const code_addresses_t *addresses) {
  frames_t stack = {0};
  VEC_EACH (address, addresses) {
    size_t count = 0;
    const struct symbol *symbols =
        symbolizer_find(options->symbolizer, address->module, address->offset, &count);
    for (size_t i = 0; i < count; i++)
      VEC_PUSH(&stack,
               (struct stack_frame){&symbols[i], role_of(options, &symbols[i]), address, i});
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

const struct stack_frame *stack_entered(const frames_t *stack) {
  const struct stack_frame *entered = NULL;
  VEC_EACH (frame, stack)
    if (frame->role == ROLE_LIBRARY) entered = frame;
  return entered;
}

const struct stack_frame *stack_past_allocators(const frames_t *stack) {
  VEC_EACH (frame, stack)
    if (frame->role == ROLE_LIBRARY && !strcasestr(frame->symbol->function, "alloc")) return frame;
  return stack_entered(stack);
}

struct signature stack_signature(const struct stack_frame *frame) {
  return signature_at(frame->address->module, frame->address->offset, frame->depth);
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

bool stack_frame_skips_assertion(const struct triage_options *options, const struct symbol *frame,
                                 bool may_have_null) {
  /* The branches of generated code are counted in another file. */
  if (!sites_function(options->sites.of[VARIANT_COVERAGE], frame->file, frame->linkage_name))
    return false;
  char *function = source_from_line(frame->file, frame->function_line);
  const char *line = function;
  bool skips = false;
  for (uint32_t number = frame->function_line ? frame->function_line : 1;
       *line && !skips && number < frame->line; number++) {
    size_t size = strcspn(line, "\n");
    const char *word = memmem(line, size, "assert(", 7) ?: memmem(line, size, "ASSERT(", 7);
    skips = word && !memmem(line, size, "static_assert", 13) &&
            (may_have_null || !source_asserts_pointers(function, strchr(word, '('))) &&
            !has_branch(options->sites.of[VARIANT_COVERAGE], frame->file, number);
    line += size + (line[size] != 0);
  }
  free(function);
  return skips;
}

bool stack_skips_assertion(const struct triage_options *options, const frames_t *stack,
                           bool may_have_null) {
  const struct stack_frame *entered = stack_entered(stack);
  return entered && stack_frame_skips_assertion(options, entered->symbol, may_have_null);
}

static struct frame shown_frame(const struct triage_options *options, const struct symbol *symbol) {
  return (struct frame){xstrdup(*symbol->function ? symbol->function : "??"),
                        *symbol->file ? xstrdup(path_shown(options->root, symbol->file)) : NULL,
                        symbol->line};
}

static void write_id(const struct triage_options *options, const struct symbol *place,
                     const char *kind, bool whole_function, struct finding *finding) {
  uint64_t id = hash_text(kind, whole_function ? 0 : hash_line(place));
  id = hash_text(path_shown(options->root, place->file), hash_text(place->linkage_name, id));
  snprintf(finding->id, sizeof finding->id, "%08" PRIx32, (uint32_t)id);
}

bool stack_is_suppressed(const struct triage_options *options, const struct symbol *place,
                         const char *kind) {
  struct finding finding = {0};
  write_id(options, place, kind, false, &finding);
  return strings_match(options->suppress, finding.id);
}

/* As when it destroys objects in the test's place. */
static bool is_in_runtime(const struct stack_frame *frame) {
  return strcmp(path_name(frame->address->module), "libsymsan-rt.so") == 0;
}

frame_list_t stack_shown(const struct triage_options *options, const frames_t *stack) {
  frame_list_t shown = {0};
  size_t first = stack_owner(stack), end = stack->count;
  while (end > first && stack->items[end - 1].role == ROLE_SYSTEM)
    end--;
  for (size_t i = first ? first - 1 : 0; i < end && shown.count < MAX_SHOWN_FRAMES; i++)
    if (i < first || !is_in_runtime(&stack->items[i]))
      VEC_PUSH(&shown, shown_frame(options, stack->items[i].symbol));
  return shown;
}

void stack_drop_callers(const frames_t *stack, frame_list_t *shown) {
  const struct stack_frame *entered = stack_entered(stack);
  size_t owner = stack_owner(stack), first = owner ? owner - 1 : 0;
  while (entered && shown->count > (size_t)(entered - stack->items) + 1 - first)
    frame_free(&shown->items[--shown->count]);
}

struct finding stack_finding(const struct triage_options *options, const frames_t *stack,
                             const struct symbol *place, const char *kind, bool whole_function) {
  struct finding finding = {.kind = xstrdup(kind),
                            .place = shown_frame(options, place),
                            .stack = stack_shown(options, stack)};
  write_id(options, place, kind, whole_function, &finding);
  return finding;
}
