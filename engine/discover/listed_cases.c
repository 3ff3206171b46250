#include "engine/discover/listed_cases.h"

#include "protocol/record.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "support/tuning.h"

#include <string.h>

/* How to ask a program for its cases, if its file holds the mark. */
struct listing {
  const char *mark, *options[3];
};

static const struct framework {
  const char *totals[2];      /* group 1 is how many cases ran, and group 3 how many failed */
  struct listing listings[2]; /* the first that fits */
  const char
      *fence; /* the listed names lie between two lines that start so; null if all are names */
  const char *rule;           /* a line that starts so opens a case's report */
  const char *label;          /* comes before the name in the report's first lines */
  const char *failure, *skip; /* what the report then says */
} frameworks[] = {
    /* Catch2, versions 2 and 3 */
    {{"^All tests passed \\(.* in ([0-9]+) test cases?\\)",
      "^test cases: +([0-9]+)(.*\\| +([0-9]+) failed *(\\||$))?"},
     {{"--list-test-names-only", {"--list-test-names-only"}},
      {"_ZN5Catch7AutoReg", {"--list-tests", "--verbosity", "quiet"}}},
     .rule = "----------------------------------------",
     .label = "",
     .failure = "FAILED:",
     .skip = "SKIPPED:"},
    /* doctest */
    {{"^\\[doctest] test cases: +([0-9]+)(.*\\| +([0-9]+) failed)"},
     {{"dt-list-test-cases", {"--dt-list-test-cases"}}},
     .fence = "========================================",
     .rule = "========================================",
     .label = "TEST CASE:  ",
     .failure = "ERROR:"},
};

struct totals {
  size_t ran, failed;
};

static struct totals read_totals(const struct framework *framework,
                                 const struct output_lines *lines) {
  struct totals totals = {0};
  for (size_t i = 0; i < COUNT_OF(framework->totals) && framework->totals[i]; i++) {
    struct pattern pattern = pattern_compile(framework->totals[i]);
    VEC_EACH (line, lines) {
      if (!pattern_match(&pattern, *line)) continue;
      totals.ran += pattern_number(&pattern, 1);
      totals.failed += pattern_number(&pattern, 3);
    }
    pattern_free(&pattern);
  }
  return totals;
}

static const struct listing *listing_for(const struct framework *framework, const char *program) {
  struct bytes file = {0};
  const struct listing *found = NULL;
  file_read(program, &file);
  for (size_t i = 0; !found && i < COUNT_OF(framework->listings); i++) {
    const char *mark = framework->listings[i].mark;
    if (mark && memmem(bytes_text(&file), file.size, mark, strlen(mark)))
      found = &framework->listings[i];
  }
  bytes_free(&file);
  return found;
}

/* The project's own output does the listing, so nothing is recorded or counted. */
static struct output_lines ask_for_names(const struct listing *listing,
                                         const struct invocation *invocation) {
  strings_t command = {0};
  strings_add(&command, invocation->program);
  for (size_t i = 1; i < invocation->arguments.count; i++)
    strings_add(&command, invocation->arguments.items[i]);
  for (size_t i = 0; i < COUNT_OF(listing->options) && listing->options[i]; i++)
    strings_add(&command, listing->options[i]);
  strings_t environment = environment_with(invocation->environment.items,
                                           (char *[]){RECORD_VARIABLE, "SYMSAN_TWIN", NULL});
  struct bytes output = {0}, errors = {0};
  process_run(&(struct command){.argv = command.items,
                                .directory = invocation->directory,
                                .environment = environment.items,
                                .output = &output,
                                .errors = &errors,
                                .timeout_ms = LIST_CASES_TIMEOUT_MS});
  struct output_lines lines = output_lines_split(bytes_text(&output));
  bytes_free(&output);
  bytes_free(&errors);
  strings_free(&environment);
  strings_free(&command);
  return lines;
}

static void add_names(const struct framework *framework, const struct invocation *invocation,
                      test_results_t *cases) {
  const struct listing *listing = listing_for(framework, invocation->program);
  if (!listing) return;
  struct output_lines lines = ask_for_names(listing, invocation);
  bool inside = !framework->fence;
  VEC_EACH (line, &lines) {
    if (framework->fence && text_after(*line, framework->fence))
      inside = !inside;
    else if (inside && **line)
      VEC_PUSH(cases, (struct test_result){.name = xstrdup(*line)});
  }
  output_lines_free(&lines);
}

/* The case that a line of a report's heading names, or null. A scenario has no label. */
static struct test_result *case_named(const struct framework *framework, const char *line,
                                      const test_results_t *cases) {
  VEC_EACH (each, cases)
    if (strcmp(text_or(text_after(line, framework->label), line), each->name) == 0) return each;
  return NULL;
}

/* A report has a rule, a heading that ends at an empty line, and then what happened. */
static void read_reports(const struct framework *framework, const struct output_lines *lines,
                         test_results_t *cases) {
  struct test_result *current = NULL;
  bool in_heading = false;
  size_t first = 0;
  for (size_t i = 0; i < lines->count; i++) {
    const char *line = lines->items[i];
    if (!in_heading && text_after(line, framework->rule))
      in_heading = true, current = NULL, first = i;
    if (in_heading && !current) current = case_named(framework, line, cases);
    in_heading &= *line != 0;
    if (in_heading || !current || current->status == TEST_FAILED) continue;
    if (framework->skip && strstr(line, framework->skip)) current->status = TEST_SKIPPED;
    if (!strstr(line, framework->failure)) continue;
    size_t end = i;
    while (end < lines->count && *lines->items[end])
      end++;
    current->status = TEST_FAILED;
    current->output = output_lines_join(lines, first, end);
  }
}

static bool read_framework(const struct framework *framework, const struct output_lines *lines,
                           const invocations_t *invocations, test_results_t *cases) {
  struct totals totals = read_totals(framework, lines);
  if (!totals.ran) return true;
  test_results_t named = {0};
  VEC_EACH (invocation, invocations)
    add_names(framework, *invocation, &named);
  read_reports(framework, lines, &named);
  size_t failed = 0;
  VEC_EACH (each, &named) {
    if (!totals.failed && each->status == TEST_FAILED) each->status = TEST_PASSED; /* as expected */
    failed += each->status == TEST_FAILED;
    VEC_PUSH(cases, *each);
  }
  bool whole = named.count == totals.ran && failed == totals.failed;
  VEC_FREE(&named);
  return whole;
}

bool listed_cases_read(const struct test_result *test, const struct output_lines *lines,
                       const invocations_t *invocations, test_results_t *cases) {
  bool whole = true;
  for (size_t i = 0; i < COUNT_OF(frameworks) && strstr(test->output, "test case"); i++)
    whole &= read_framework(&frameworks[i], lines, invocations, cases);
  return whole;
}
