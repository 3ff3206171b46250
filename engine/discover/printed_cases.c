#include "engine/discover/printed_cases.h"

#include "support/text.h"

#include <string.h>

enum line_kind { LINE_TOTAL, LINE_START, LINE_DISABLED, LINE_SKIPPED, LINE_PASSED, LINE_FAILED };
enum { MAX_RULES = 7 };

/* The first rule that matches a line says what it is. Its group is the case's name, or the total.
 */
struct rule {
  enum line_kind kind;
  size_t group;
  const char *expression;
};

static const struct format {
  const char *sign; /* output that lacks this is not searched */
  bool has_starts;  /* a verdict counts only for a case that has begun, since they are repeated */
  struct rule rules[MAX_RULES];
} formats[] = {
    /* GoogleTest and cmocka */
    {"[==========] ",
     true,
     {{LINE_TOTAL, 2, "\\[==========] (.*: )?([0-9]+) test.* r[au]n\\."},
      {LINE_START, 1, "\\[ RUN      ] (.+)"},
      {LINE_DISABLED, 1, "\\[ DISABLED ] (.+)"},
      {LINE_SKIPPED, 1, "\\[  SKIPPED ] (.+)"},
      {LINE_PASSED, 1, "\\[       OK ] (.+)"},
      {LINE_FAILED, 2, "\\[  (FAILED|ERROR )  ] (.+)"}}},
    /* Unity */
    {" Ignored",
     false,
     {{LINE_TOTAL, 1, "^([0-9]+) Tests [0-9]+ Failures [0-9]+ Ignored"},
      {LINE_SKIPPED, 1, ":[0-9]+:([^:]+):IGNORE"},
      {LINE_PASSED, 1, ":[0-9]+:([^:]+):PASS"},
      {LINE_FAILED, 1, ":[0-9]+:([^:]+):FAIL"}}},
    /* Check */
    {"%: Checks: ",
     false,
     {{LINE_TOTAL, 1, "^[0-9]+%: Checks: ([0-9]+),"},
      {LINE_PASSED, 1, ":[0-9]+:P:[^:]*:([^:]+):[0-9]+: "},
      {LINE_FAILED, 1, ":[0-9]+:[FE]:[^:]*:([^:]+):[0-9]+: "}}},
    /* TAP */
    {"1..",
     false,
     {{LINE_TOTAL, 1, "^1\\.\\.([0-9]+) *(#|$)"},
      {LINE_SKIPPED, 2, "^ok( [0-9]+)?[- ]*([^#]*)# *(SKIP|skip)"},
      {LINE_PASSED, 2, "^not ok( [0-9]+)?[- ]*([^#]*)# *(TODO|todo)"},
      {LINE_PASSED, 3, "^ok( [0-9]+)?($| [- ]*([^#]*))"},
      {LINE_FAILED, 3, "^not ok( [0-9]+)?($| [- ]*([^#]*))"}}},
};

struct open_case {
  char *name;
  size_t line;
};

struct reader {
  const struct format *format;
  const struct output_lines *lines;
  test_results_t *cases;
  VEC(struct open_case) open; /* programs that run side by side mix their lines */
  size_t line, after_last;    /* the one being read, and the one after the last verdict */
  size_t total, found;
};

/* Takes the name. */
static void add_case(struct reader *reader, char *name, enum test_status status, size_t first) {
  for (size_t size = strlen(name); size && name[size - 1] == ' '; size--)
    name[size - 1] = 0;
  VEC_PUSH(reader->cases,
           (struct test_result){name, status, 0,
                                output_lines_join(reader->lines, first, reader->line + 1)});
  reader->after_last = reader->line + 1;
}

/* GoogleTest follows the name with ", where GetParam() = ..." and " (12 ms)". */
static void close_case(struct reader *reader, const char *text, enum test_status status) {
  VEC_EACH (open, &reader->open) {
    const char *rest = text_after(text, open->name);
    if (!rest || !strchr(" ,", *rest)) continue;
    add_case(reader, open->name, status, open->line);
    const char *time = strrchr(rest, '(');
    if (time) reader->cases->items[reader->cases->count - 1].seconds = strtod(time + 1, NULL) / 1e3;
    *open = reader->open.items[--reader->open.count];
    reader->found++;
    return;
  }
}

static void take_line(struct reader *reader, const struct rule *rule, const struct pattern *match) {
  static const enum test_status statuses[] = {
      [LINE_SKIPPED] = TEST_SKIPPED, [LINE_PASSED] = TEST_PASSED, [LINE_FAILED] = TEST_FAILED};
  if (rule->kind == LINE_TOTAL) {
    reader->total += pattern_number(match, rule->group);
    return;
  }
  char *text = pattern_text(match, rule->group);
  if (rule->kind == LINE_START) {
    VEC_PUSH(&reader->open, (struct open_case){text, reader->line});
  } else if (rule->kind == LINE_DISABLED) {
    add_case(reader, text, TEST_SKIPPED, reader->line);
  } else if (reader->format->has_starts) {
    close_case(reader, text, statuses[rule->kind]);
    free(text);
  } else {
    add_case(reader, text, statuses[rule->kind], reader->after_last);
    reader->found++;
  }
}

static void read_lines(struct reader *reader) {
  const struct rule *rules = reader->format->rules;
  struct pattern patterns[MAX_RULES];
  size_t count = 0;
  for (; count < MAX_RULES && rules[count].expression; count++)
    patterns[count] = pattern_compile(rules[count].expression);
  for (reader->line = 0; reader->line < reader->lines->count; reader->line++) {
    size_t i = 0;
    while (i < count && !pattern_match(&patterns[i], reader->lines->items[reader->line]))
      i++;
    if (i < count) take_line(reader, &rules[i], &patterns[i]);
  }
  while (count--)
    pattern_free(&patterns[count]);
}

static bool read_format(const struct format *format, const struct test_result *test,
                        const struct output_lines *lines, test_results_t *cases) {
  struct reader reader = {.format = format, .lines = lines, .cases = cases};
  read_lines(&reader);
  reader.line--;
  VEC_EACH (open, &reader.open)
    add_case(&reader, open->name, test->status, open->line);
  /* A program that died in a case printed no total. */
  bool died = reader.open.count && test->status != TEST_PASSED;
  bool whole =
      died ? reader.total <= reader.found : reader.total == reader.found && !reader.open.count;
  VEC_FREE(&reader.open);
  return whole;
}

bool printed_cases_read(const struct test_result *test, const struct output_lines *lines,
                        test_results_t *cases) {
  bool whole = true;
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (strstr(test->output, formats[i].sign))
      whole &= read_format(&formats[i], test, lines, cases);
  return whole;
}
