#include "engine/triage/properties/describe.h"

#include "engine/triage/stack.h"
#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { SHOWN_BYTES = 60, SHOWN_BEFORE_DIFFERENCE = 20, SOURCE_LINES = 6, SOURCE_BYTES = 200 };

static const char *const breaches[RELATION_COUNT] = {
    [RELATION_ROUND_TRIP] = "a round trip changes the value",
    [RELATION_COPY] = "a copy differs from its original",
    [RELATION_TWO_WAYS] = "two ways to one result differ",
    [RELATION_SYMMETRY] = "the order of the arguments matters",
    [RELATION_UNKNOWN] = "two values differ",
};

const char *breach_kind(const struct property_log *breach) {
  return fault_class_kind(breach->state == PROPERTY_THREW ? FAULT_CLASS_UNCAUGHT
                                                          : FAULT_CLASS_PROPERTY);
}

/* Appends a line with single spaces and no comment. Returns how many parentheses it leaves open. */
static int append_code(struct bytes *source, const char *line) {
  int depth = 0;
  char quote = 0;
  for (bool has_gap = true; *line; line++) {
    if (!quote && line[0] == '/' && (line[1] == '/' || line[1] == '*')) {
      const char *end = line[1] == '*' ? strstr(line + 2, "*/") : NULL;
      if (!end) break;
      line = end + 1;
      continue;
    }
    bool is_space = !quote && isspace((unsigned char)*line);
    if (!is_space && has_gap && source->size) bytes_append(source, " ", 1);
    has_gap = is_space;
    if (!is_space) bytes_append(source, line, 1);
    if (!quote) depth += (*line == '(') - (*line == ')');
    if (quote && line[0] == '\\' && line[1])
      bytes_append(source, ++line, 1);
    else if (quote ? *line == quote : *line == '"' || *line == '\'')
      quote ^= *line;
  }
  return depth;
}

/* The line, and those after it until its parentheses close. */
static void append_source(struct bytes *text, const struct property_log *breach) {
  struct bytes file = {0}, source = {0};
  char *rest = file_read(breach->file, &file) ? (char *)file.data : NULL;
  int depth = 0;
  for (uint32_t number = 1; rest && number < (uint64_t)breach->line + SOURCE_LINES; number++) {
    const char *line = strsep(&rest, "\n");
    if (number >= breach->line && (depth += append_code(&source, line)) <= 0) break;
  }
  if (source.size) {
    bytes_printf(text, ", in `");
    text_append_printable(text, source.data, MIN(source.size, SOURCE_BYTES));
    bytes_printf(text, "%s`", source.size > SOURCE_BYTES ? "..." : "");
  }
  bytes_free(&source);
  bytes_free(&file);
}

static void append_side(struct bytes *text, const struct side_value *side, size_t start) {
  const char *quote = side->is_text ? "\"" : "";
  size_t end = MIN(side->size, start + SHOWN_BYTES);
  bytes_printf(text, "%s%s", start ? "..." : "", quote);
  for (size_t at = start; at < end; at++) {
    unsigned char byte = side->shown[at];
    bool is_special = side->is_text && (byte == '"' || byte == '\\');
    if (byte == '\n' || byte == '\t') is_special = true, byte = byte == '\n' ? 'n' : 't';
    bytes_printf(text, is_special ? "\\%c" : byte < ' ' || byte > '~' ? "\\x%02x" : "%c", byte);
  }
  bytes_printf(text, "%s%s", quote, end < side->size ? "..." : "");
}

/* Long values are shown from a little before their first difference. */
static void append_sides(struct bytes *text, const struct side_value sides[2]) {
  size_t same = 0, start = 0;
  while (same < sides[0].size && same < sides[1].size &&
         sides[0].shown[same] == sides[1].shown[same])
    same++;
  if (MAX(sides[0].size, sides[1].size) > SHOWN_BYTES && same > SHOWN_BEFORE_DIFFERENCE)
    start = same - SHOWN_BEFORE_DIFFERENCE;
  bytes_printf(text, ": one side is ");
  append_side(text, &sides[0], start);
  bytes_printf(text, ", the other ");
  append_side(text, &sides[1], start);
}

struct finding describe_breach(const struct triage_options *options,
                               const struct property_log *breach) {
  /* A framework may number a test's function anew after any edit, so the id is without it. */
  char *function = symbolizer_demangle(breach->function);
  struct symbol place = {function, "", breach->file, breach->line, 1, breach->file};
  struct finding finding =
      stack_finding(options, &(frames_t){0}, &place, breach_kind(breach), false);
  free(function);
  struct bytes message = {0};
  if (breach->state == PROPERTY_THREW) {
    text_append_printable(&message, breach->callee, strlen(breach->callee));
    bytes_printf(&message, " throws, and the exception leaves the library");
    append_source(&message, breach);
  } else {
    bytes_printf(&message, "%s", breaches[breach->kind]);
    append_source(&message, breach);
    append_sides(&message, breach->sides);
  }
  finding.message = (char *)message.data;
  return finding;
}
