/* The closing screen stays short however large the project is, and ends with what matters
 * most; the files have the rest. text_line makes every line printable. */
#include "report/formats/screen.h"

#include "report/formats/changed_lines.h"
#include "report/formats/descriptions.h"
#include "report/formats/differences.h"
#include "report/formats/failures.h"
#include "report/formats/shown_findings.h"
#include "report/formats/text.h"

#include <string.h>

enum { SHOWN_ITEMS = 5, SHOWN_PLACES = 3, SHOWN_FINDINGS = 10, SHOWN_OUTPUT_LINES = 4 };

/* A section is a label in the first column, and lines indented past it. */
#define LABEL "%-10s"
#define INDENT "          "

static void print(struct bytes *screen, FILE *stream) {
  fputs(bytes_text(screen), stream);
  fflush(stream);
  bytes_free(screen);
}

static void add_remainder(struct bytes *screen, size_t count, size_t shown) {
  if (count > shown) text_line(screen, INDENT "and %s more", text_count(count - shown).text);
}

static void add_output_tail(struct bytes *screen, const char *output) {
  char *copy = xstrdup(output), *last[SHOWN_OUTPUT_LINES];
  size_t count = 0;
  for (char *rest = copy, *line; (line = text_take_line(&rest));)
    if (*line) last[count++ % COUNT_OF(last)] = line;
  for (size_t i = count > COUNT_OF(last) ? count - COUNT_OF(last) : 0; i < count; i++)
    text_line(screen, INDENT "  | %.160s", last[i % COUNT_OF(last)]);
  free(copy);
}

static void add_tests(struct bytes *screen, const struct results *results) {
  char *counts = describe_tests(results);
  text_line(screen, LABEL "%s", "Tests", counts);
  free(counts);
  size_t failed = 0;
  VEC_EACH (test, &results->tests) {
    if ((test->status != TEST_FAILED && test->status != TEST_TIMED_OUT) || failed++ >= SHOWN_ITEMS)
      continue;
    text_line(screen, INDENT "%s %s%s", text_or(test->name, "a test"),
              test_status_names[test->status],
              test->status == TEST_TIMED_OUT ? "; see --test-timeout" : "");
    if (test->output && failed == 1) add_output_tail(screen, test->output);
  }
  add_remainder(screen, failed, SHOWN_ITEMS);
}

static void add_skip_groups(struct bytes *screen, const struct results *results) {
  skip_groups_t groups = describe_skips(results);
  size_t shown = 0;
  for (size_t i = 0; i < groups.count && i < SHOWN_ITEMS; i++) {
    const struct skip_group *group = &groups.items[i];
    text_line(screen, INDENT "skipped %s: %s (%s%s)", text_count(group->count).text,
              group->first->skip_reason, group->count > 1 ? "such as " : "",
              text_or(group->first->origin, "an input"));
    shown += group->count;
  }
  add_remainder(screen, results_count(results).skipped, shown);
  VEC_FREE(&groups);
}

static void add_inputs(struct bytes *screen, const struct results *results) {
  struct result_counts counts = results_count(results);
  bool many = counts.explored > SHOWN_ITEMS || counts.skipped > SHOWN_ITEMS;
  text_line(screen, LABEL "%s explored, %s skipped%s", "Inputs", text_count(counts.explored).text,
            text_count(counts.skipped).text, many ? " (`symtest list` shows each)" : "");
  VEC_EACH (input, &results->inputs)
    if (!input->skip_reason && counts.explored <= SHOWN_ITEMS)
      text_line(screen, INDENT "%s in %s: %s case%s", text_or(input->origin, "an input"),
                text_or(input->test, "a test"), text_count(input->cases).text,
                text_plural(input->cases));
  VEC_EACH (input, &results->inputs)
    if (input->skip_reason && counts.skipped <= SHOWN_ITEMS)
      text_line(screen, INDENT "skipped %s: %s", text_or(input->origin, "an input"),
                input->skip_reason);
  if (counts.skipped > SHOWN_ITEMS) add_skip_groups(screen, results);
}

static void add_search(struct bytes *screen, const struct stats *stats, bool verbose) {
  uint64_t solved = stats->solved.invert + stats->solved.jigsaw + stats->solved.z3;
  text_line(screen, LABEL "%s run%s in %.1f s, %s branch%s solved, %s case%s kept", "Search",
            text_count(stats->runs).text, text_plural(stats->runs), stats->seconds,
            text_count(solved).text, solved == 1 ? "" : "es", text_count(stats->cases).text,
            text_plural(stats->cases));
  if (verbose && stats->full_traces)
    text_line(screen, INDENT "%s trace%s cut short by a full expression table",
              text_count(stats->full_traces).text, text_plural(stats->full_traces));
}

static void add_gain(struct bytes *screen, const char *label, const char *unit, struct tally before,
                     struct tally after) {
  text_line(screen, LABEL "%-9s%s before, %s after", label, unit, text_tally(before).text,
            text_tally(after).text);
}

static void add_coverage(struct bytes *screen, const struct results *results) {
  add_gain(screen, "Coverage", "lines", results->before.lines, results->after.lines);
  add_gain(screen, "", "branches", results->before.branches, results->after.branches);
  char *trend = describe_trend(results);
  if (trend) text_line(screen, LABEL "%s", "Trend", trend);
  free(trend);
  VEC_EACH (gate, &results->gates)
    text_line(screen, LABEL "%s %s: %s", gate == results->gates.items ? "Gates" : "", gate->name,
              gate->passed ? "passed" : "FAILED", gate->message);
}

static void add_uncovered(struct bytes *screen, const struct results *results, size_t shown) {
  for (size_t i = 0; i < results->uncovered.count && i < shown; i++) {
    char *piece = describe_uncovered(&results->uncovered.items[i]);
    text_line(screen, LABEL "%s", i ? "" : "Uncovered", piece);
    text_line(screen, INDENT "  needs %s", text_or(results->uncovered.items[i].needs, "a test"));
    free(piece);
  }
}

static void add_changes(struct bytes *screen, const struct results *results) {
  struct changed_lines changed_lines = changed_lines_classify(results);
  char *counts = changed_lines_describe(&changed_lines, results->changes.base);
  text_line(screen, LABEL "%s", "Changes", counts);
  free(counts);
  size_t missed = 0;
  VEC_EACH (file, &changed_lines.files) {
    if (!file->lines[BY_NOBODY].count || missed++ >= SHOWN_ITEMS) continue;
    char *lines = describe_lines(&file->lines[BY_NOBODY], SHOWN_ITEMS);
    text_line(screen, INDENT "not reached: %s:%s", file->coverage->path, lines);
    free(lines);
  }
  add_remainder(screen, missed, SHOWN_ITEMS);
  changed_lines_free(&changed_lines);
}

static void add_blockers(struct bytes *screen, const char *label, const blockers_t *blockers) {
  const struct blocker *items = blockers->items;
  size_t count = blockers->count;
  if (count && strlen(label) >= strlen(INDENT)) { /* too long for the first column */
    text_line(screen, "%s", label);
    label = "";
  }
  for (size_t i = 0; i < count && i < SHOWN_PLACES; i++) {
    char *place = describe_frame(&items[i].place);
    text_line(screen, LABEL "%s: %s (%s time%s)", i ? "" : label, place,
              text_or(items[i].cause, "cause unknown"), text_count(items[i].count).text,
              text_plural(items[i].count));
    free(place);
  }
  add_remainder(screen, count, SHOWN_PLACES);
}

static void add_title(struct bytes *screen, const struct finding *finding) {
  char *title = describe_title(finding);
  text_line(screen, "Finding %s, %s: %s", finding->id, finding_status_names[finding->status],
            title);
  free(title);
}

static void add_finding_groups(struct bytes *screen, const struct results *results) {
  char *counts = describe_finding_groups(results);
  if (counts) text_line(screen, LABEL "%s", "Findings", counts);
  free(counts);
}

static void add_fixed(struct bytes *screen, const fixed_findings_t *all) {
  if (all->count) bytes_printf(screen, "\n");
  VEC_EACH (fixed, all) {
    char *title = describe_fixed(fixed);
    text_line(screen, LABEL "%s, %s", fixed == all->items ? "Fixed" : "", fixed->id, title);
    free(title);
  }
}

/* New findings are shown in full: confirmed ones always, unconfirmed ones while there is room. */
static void add_findings(struct bytes *screen, const struct results *results, bool verbose) {
  static const char *const headings[] = {
      [GROUP_NEW] = "New findings",
      [GROUP_KNOWN] =
          "Known findings (`symtest replay ID` shows one, and `symtest suppress` accepts them)",
      [GROUP_SUPPRESSED] = "Suppressed findings"};
  bool apart = false;
  shown_findings_t shown = shown_findings(results);
  for (size_t i = 0; i < shown.count; i++) {
    const struct finding *finding = shown.items[i];
    enum finding_group group = finding_group_of(finding);
    bool full = verbose || (group == GROUP_NEW &&
                            (finding->status == FINDING_CONFIRMED || i < SHOWN_FINDINGS));
    if (!i || group != finding_group_of(shown.items[i - 1])) {
      bytes_printf(screen, "\n%s\n", headings[group]);
      apart = false;
    }
    if (full || apart) bytes_printf(screen, "\n");
    add_title(screen, finding);
    if (full) describe_finding(screen, results, finding, "  ");
    apart = full;
  }
  VEC_FREE(&shown);
  char *left_out = describe_findings_left_out(results);
  if (left_out) bytes_printf(screen, "\n%s\n", left_out);
  free(left_out);
}

static void add_comparison(struct bytes *screen, const struct results *results) {
  char *counts = describe_comparison(results);
  if (counts) text_line(screen, LABEL "%s", "Compared", counts);
  free(counts);
}

static void add_differences(struct bytes *screen, const struct comparison_result *comparison) {
  for (size_t i = 0; i < comparison->differences.count; i++) {
    const struct difference *difference = &comparison->differences.items[i];
    char *title = i < SHOWN_FINDINGS ? describe_difference_call(difference)
                                     : describe_difference_title(difference);
    if (i <= SHOWN_FINDINGS) bytes_printf(screen, "\n");
    text_line(screen, "Difference %s: %s", difference->id, title);
    if (i < SHOWN_FINDINGS) describe_difference(screen, difference, "  ");
    free(title);
  }
}

void report_print(const struct results *results, const char *out, bool verbose, FILE *stream) {
  struct bytes screen = {0};
  if (results->tests.count) add_tests(&screen, results);
  if (results->inputs.count) add_inputs(&screen, results);
  char *new_calls = describe_new_calls(results);
  if (new_calls) text_line(&screen, LABEL "%s", "New calls", new_calls);
  free(new_calls);
  char *failures = describe_failures(results);
  if (failures) text_line(&screen, LABEL "%s", "Failures", failures);
  free(failures);
  if (results->stats.runs) add_search(&screen, &results->stats, verbose);
  if (results->after.lines.total) add_coverage(&screen, results);
  if (results->after.lines.total && results->changes.base) add_changes(&screen, results);
  add_comparison(&screen, results);
  add_uncovered(&screen, results, verbose ? SIZE_MAX : SHOWN_PLACES);
  if (verbose) add_blockers(&screen, "Untraced", &results->losses);
  if (verbose) add_blockers(&screen, "Hard branches", &results->hard_branches);
  char *misuses = describe_misuses(results);
  if (misuses) text_line(&screen, LABEL "%s", "Not shown", misuses);
  free(misuses);
  add_finding_groups(&screen, results);
  add_findings(&screen, results, verbose);
  add_fixed(&screen, &results->fixed);
  add_differences(&screen, &results->comparison);
  if (screen.size) bytes_printf(&screen, "\n");
  VEC_EACH (warning, &results->warnings)
    text_line(&screen, "symtest: warning: %s", *warning);
  if (results->error) {
    bytes_printf(&screen, "symtest: ");
    text_append_lines(&screen, results->error, SIZE_MAX);
    bytes_printf(&screen, "\n");
  }
  char *verdict = describe_verdict(results);
  text_line(&screen, "%s. Reports are in %s", verdict, out);
  free(verdict);
  print(&screen, stream);
}

void report_print_finding(const struct results *results, const struct finding *finding,
                          FILE *stream) {
  struct bytes screen = {0};
  add_title(&screen, finding);
  describe_finding(&screen, results, finding, "  ");
  print(&screen, stream);
}

/* Nothing has run yet, so it is not known which of the others new calls will reach. */
static void add_public_functions(struct bytes *screen, const struct results *results) {
  const char *header = NULL;
  VEC_EACH (function, &results->new_calls.functions) {
    const char *file = text_or(function->place.file, "an unknown header");
    if (!header || strcmp(header, file) != 0) text_line(screen, "Public functions in %s", file);
    header = file;
    bool is_left = function->use == FUNCTION_NOT_CALLED;
    text_line(screen, "  %-30s  %s%s%s", text_or(function->place.function, "unnamed"),
              function_use_names[is_left ? FUNCTION_CALLED_BY_US : function->use],
              function->reason ? ": " : "", text_or(function->reason, ""));
  }
}

void report_print_inputs(const struct results *results, FILE *stream) {
  struct bytes screen = {0};
  add_public_functions(&screen, results);
  const char *test = NULL;
  VEC_EACH (input, &results->inputs) {
    const char *name = text_or(input->test, "unnamed");
    if (!test || strcmp(test, name) != 0) text_line(&screen, "Test %s", name);
    test = name;
    text_line(&screen, "  %-8s %9s byte%-1s  %s%s%s", text_or(input->kind, "input"),
              text_count(input->size).text, text_plural(input->size),
              text_or(input->origin, "unknown"), input->skip_reason ? "  skipped: " : "",
              text_or(input->skip_reason, ""));
  }
  struct result_counts counts = results_count(results);
  text_line(&screen, "%s input%s to explore, %s skipped", text_count(counts.explored).text,
            text_plural(counts.explored), text_count(counts.skipped).text);
  print(&screen, stream);
}
