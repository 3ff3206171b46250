#include "engine/discover/test_output.h"

#include <string.h>

static void remove_colours(char *text) {
  char *to = text;
  for (const char *from = text; *from;) {
    size_t size = from[0] == '\033' && from[1] == '[' ? 2 + strspn(from + 2, "0123456789;") : 0;
    if (size && from[size] == 'm')
      from += size + 1;
    else if (from[0] == '\r' && from[1] == '\n')
      from++;
    else
      *to++ = *from++;
  }
  *to = 0;
}

struct output_lines output_lines_split(const char *output) {
  struct output_lines lines = {.text = xstrdup(output)};
  remove_colours(lines.text);
  for (char *rest = lines.text; rest && *rest;)
    VEC_PUSH(&lines, strsep(&rest, "\n"));
  return lines;
}

char *output_lines_join(const struct output_lines *lines, size_t first, size_t end) {
  struct bytes text = bytes_copy("", 0);
  for (size_t i = first; i < end; i++)
    bytes_printf(&text, "%s\n", lines->items[i]);
  return (char *)text.data;
}

void output_lines_free(struct output_lines *lines) {
  free(lines->text);
  VEC_FREE(lines);
}

struct pattern pattern_compile(const char *expression) {
  struct pattern pattern = {0};
  if (regcomp(&pattern.compiled, expression, REG_EXTENDED) != 0)
    die("cannot compile the pattern %s", expression);
  return pattern;
}

/* The C library's search for an unanchored pattern is quadratic in the length of the line. */
enum { MAX_LINE_BYTES = 1 << 12 };

bool pattern_match(struct pattern *pattern, const char *line) {
  pattern->line = line;
  return strnlen(line, MAX_LINE_BYTES) < MAX_LINE_BYTES &&
         regexec(&pattern->compiled, line, COUNT_OF(pattern->groups), pattern->groups, 0) == 0;
}

char *pattern_text(const struct pattern *pattern, size_t group) {
  regmatch_t span = pattern->groups[group];
  return span.rm_so < 0 ? xstrdup("")
                        : xmemdup(pattern->line + span.rm_so, span.rm_eo - span.rm_so);
}

size_t pattern_number(const struct pattern *pattern, size_t group) {
  regoff_t start = pattern->groups[group].rm_so;
  return start < 0 ? 0 : strtoul(pattern->line + start, NULL, 10);
}

void pattern_free(struct pattern *pattern) { regfree(&pattern->compiled); }

void test_results_clear(test_results_t *tests) {
  VEC_EACH (test, tests) {
    free(test->name);
    free(test->output);
  }
  VEC_FREE(tests);
}
