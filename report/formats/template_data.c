#include "report/formats/template_data.h"

#include "report/formats/changed_lines.h"
#include "report/formats/descriptions.h"
#include "report/formats/differences.h"
#include "report/formats/failures.h"
#include "report/formats/json.h"
#include "report/formats/plot.h"
#include "report/formats/schema_json.h"
#include "report/formats/shown_findings.h"
#include "report/formats/text.h"
#include "support/files.h"

#include <string.h>
#include <sys/param.h>

enum { MAX_FUNCTIONS = 5000 };

struct builder {
  const struct results *results;
  const struct template_limits *limits;
};

static json_t *text(const char *value) { return text_json("%.300s", text_or(value, "")); }

static json_t *phrase(struct phrase value) { return json_string(value.text); }

static json_t *long_text(const struct builder *builder, const char *value) {
  struct bytes lines = {0};
  text_append_lines(&lines, text_or(value, ""), builder->limits->text_bytes);
  return text_into_json((char *)lines.data);
}

static json_t *line_list(const struct builder *builder, const line_numbers_t *lines) {
  return text_into_json(describe_lines(lines, builder->limits->line_runs));
}

/* Sets NAME to the first items of the list, and more_NAME to how many are left out, if any. */
static void set_list(json_t *view, const char *name, json_t *list, size_t limit) {
  size_t count = json_array_size(list);
  while (json_array_size(list) > limit)
    json_array_remove(list, json_array_size(list) - 1);
  char *more = xformat("more_%s", name);
  json_object_set_new(view, more, count > limit ? phrase(text_count(count - limit)) : json_null());
  json_object_set_new(view, name, list);
  free(more);
}

/* Splits an input into changed and unchanged pieces, for highlighting. Inputs of one size are
 * compared byte by byte; otherwise all between their common prefix and suffix counts as changed. */
static json_t *input_pieces(const struct finding *finding, const struct bytes *input,
                            size_t limit) {
  const struct bytes *other = input == &finding->before ? &finding->after : &finding->before;
  size_t shorter = MIN(input->size, other->size), head = 0, tail = 0;
  while (head < shorter && input->data[head] == other->data[head])
    head++;
  while (tail < shorter - head &&
         input->data[input->size - 1 - tail] == other->data[other->size - 1 - tail])
    tail++;
  struct excerpt excerpt = describe_excerpt(finding, input, limit);
  json_t *pieces = json_array();
  struct bytes piece = {0};
  bool was_changed = false;
  for (size_t i = excerpt.start; i <= excerpt.end; i++) {
    bool changed = i >= head && i < input->size - tail &&
                   (input->size != other->size || input->data[i] != other->data[i]);
    if (piece.size && (changed != was_changed || i == excerpt.end)) {
      json_array_append_new(pieces, OBJECT_OF({"text", json_string(bytes_text(&piece))},
                                              {"changed", json_boolean(was_changed)}));
      bytes_free(&piece);
    }
    if (i < excerpt.end) describe_byte(&piece, input->data[i]);
    was_changed = changed;
  }
  return OBJECT_OF({"pieces", pieces}, {"cut_start", json_boolean(excerpt.start > 0)},
                   {"cut_end", json_boolean(excerpt.end < input->size)},
                   {"quoted", text_into_json(describe_bytes(finding, input, limit))});
}

static json_t *view_input(const struct builder *builder, const struct finding *finding,
                          bool after) {
  const struct bytes *input = after ? &finding->after : &finding->before;
  json_t *view = input_pieces(finding, input, builder->limits->input_bytes);
  ADD_PAIRS(
      view, {"source", text(after ? finding->after_source : finding->before_source)},
      {"when", json_string(after ? "after" : "before")},
      {"size", text_json("%s byte%s", text_count(input->size).text, text_plural(input->size))});
  return view;
}

static json_t *view_stack(const frame_list_t *frames) {
  json_t *stack = json_array();
  VEC_EACH (frame, frames) {
    char *description = describe_frame(frame);
    json_array_append_new(stack, text(description));
    free(description);
  }
  return stack;
}

static json_t *view_finding(const struct builder *builder, const struct finding *finding) {
  struct input_result input = describe_input_of(builder->results, finding);
  enum finding_group group = finding_group_of(finding);
  char *message = describe_message(finding);
  json_t *view = OBJECT_OF(
      {"id", text(finding->id)}, {"status", json_string(finding_status_names[finding->status])},
      {"group", json_string(finding_group_names[group])},
      {"is_suppressed", json_boolean(group == GROUP_SUPPRESSED)},
      {"open", json_boolean(finding->status == FINDING_CONFIRMED && group == GROUP_NEW)},
      {"kind", text(text_or(finding->kind, "fault"))},
      {"place", text_into_json(describe_frame(&finding->place))}, {"message", text(message)},
      {"doubt", text(finding->doubt)}, {"age", text(describe_age(finding))},
      {"test", text(input.test)}, {"origin", text(input.origin)},
      {"unchanged", json_boolean(finding->unchanged_test)},
      {"changed_input", json_boolean(!finding->unchanged_test && !finding->calls)},
      {"same_input",
       json_boolean(finding->failure && bytes_equal(&finding->before, &finding->after))},
      {"failure", text(finding->failure)}, {"calls", long_text(builder, finding->calls)},
      {"replay", text_json("%s", text_or(finding->replay, ""))},
      {"versions",
       ARRAY_OF(view_input(builder, finding, false), view_input(builder, finding, true))});
  set_list(view, "stack", view_stack(&finding->stack), builder->limits->frames);
  set_list(view, "failure_stack", view_stack(&finding->failure_stack), builder->limits->frames);
  free(message);
  return view;
}

/* `earlier` is the same at the nearest ancestor, or null. */
static json_t *view_measure(const char *name, struct tally before, struct tally after,
                            const struct tally *earlier) {
  double change = earlier ? tally_percent(after) - tally_percent(*earlier) : 0;
  return OBJECT_OF({"measure", json_string(name)}, {"has_any", json_boolean(after.total > 0)},
                   {"before", phrase(text_tally(before))}, {"after", phrase(text_tally(after))},
                   {"before_percent", phrase(text_percent(before))},
                   {"after_percent", phrase(text_percent(after))},
                   {"before_width", text_json("%.1f", before.total ? tally_percent(before) : 0)},
                   {"after_width", text_json("%.1f", after.total ? tally_percent(after) : 0)},
                   {"gain", text_json("+%s", text_count(after.covered - before.covered).text)},
                   {"change", earlier ? phrase(text_change(*earlier, after)) : json_null()},
                   {"direction", json_string(change < 0   ? "down"
                                             : change > 0 ? "up"
                                                          : "level")});
}

static json_t *view_measures(const struct coverage *before, const struct coverage *after,
                             const struct coverage *earlier) {
  return ARRAY_OF(
      view_measure("Lines", before->lines, after->lines, earlier ? &earlier->lines : NULL),
      view_measure("Branches", before->branches, after->branches,
                   earlier ? &earlier->branches : NULL));
}

static int by_path(const void *path, const void *file) {
  return strcmp(path, text_or(((const struct milestone_file *)file)->path, ""));
}

static const struct coverage *earlier_coverage(const struct results *results, const char *path) {
  const struct milestone_file *file =
      results->ancestors.count ? VEC_FIND(&results->ancestors.items->files, path, by_path) : NULL;
  return file ? &file->after : NULL;
}

static json_t *file_link(const struct file_coverage *file) {
  struct bytes page = {0};
  text_append_uri(&page, text_or(file->page, "coverage/index.html"));
  return OBJECT_OF({"path", text(file->path)}, {"page", text_into_json((char *)page.data)});
}

static uint64_t gain(const struct file_coverage *file) {
  return file->after.branches.covered - file->before.branches.covered + file->new_lines.count;
}

static int most_gain_first(const void *a, const void *b) {
  const struct file_coverage *x = a, *y = b;
  return gain(x) != gain(y) ? (gain(x) < gain(y) ? 1 : -1) : strcmp(x->path, y->path);
}

static void add_coverage(json_t *view, const struct builder *builder) {
  const struct results *results = builder->results;
  const struct milestone *nearest = results->ancestors.count ? results->ancestors.items : NULL;
  json_object_set_new(
      view, "totals",
      view_measures(&results->before, &results->after, nearest ? &nearest->after : NULL));
  if (nearest)
    json_object_set_new(view, "baseline", text_into_json(describe_commit(&nearest->revision)));
  VEC(struct file_coverage) sorted = {0};
  VEC_EACH (file, &results->files)
    if (file->after.lines.total) VEC_PUSH(&sorted, *file);
  VEC_SORT(&sorted, most_gain_first);
  json_t *files = json_array();
  VEC_EACH (file, &sorted) {
    json_t *row = file_link(file);
    json_object_set_new(
        row, "measures",
        view_measures(&file->before, &file->after, earlier_coverage(results, file->path)));
    json_object_set_new(row, "new_count",
                        text_json("%s line%s", text_count(file->new_lines.count).text,
                                  text_plural(file->new_lines.count)));
    json_object_set_new(row, "new_lines", line_list(builder, &file->new_lines));
    struct failure_coverage failing = failure_coverage_of(file);
    ADD_PAIRS(row, {"failure_lines", line_list(builder, &failing.lines)},
              {"failure_count", text_json("%s branch%s", text_count(failing.branches).text,
                                          failing.branches == 1 ? "" : "es")});
    VEC_FREE(&failing.lines);
    json_array_append_new(files, row);
  }
  set_list(view, "files", files, builder->limits->files);
  VEC_FREE(&sorted);
}

static void add_changes(json_t *view, const struct builder *builder) {
  struct changed_lines changed_lines = changed_lines_classify(builder->results);
  json_t *files = json_array();
  VEC_EACH (file, &changed_lines.files) {
    json_t *row = file_link(file->coverage);
    for (size_t by = 0; by < REACHED_BY_COUNT; by++)
      json_object_set_new(row, reached_by_names[by], line_list(builder, &file->lines[by]));
    json_array_append_new(files, row);
  }
  json_object_set_new(
      view, "changes",
      text_into_json(changed_lines_describe(&changed_lines, builder->results->changes.base)));
  set_list(view, "changed_files", files, builder->limits->files);
  changed_lines_free(&changed_lines);
}

static void add_comparison(json_t *view, const struct builder *builder) {
  const struct comparison_result *comparison = &builder->results->comparison;
  json_t *differences = json_array();
  VEC_EACH (each, &comparison->differences)
    json_array_append_new(
        differences,
        OBJECT_OF({"id", text(each->id)}, {"call", text_into_json(describe_difference_call(each))},
                  {"before", text(each->before)}, {"after", text(each->after)},
                  {"case", text(each->case_path)},
                  {"place", text_into_json(each->place.file ? describe_frame(&each->place) : NULL)},
                  {"input", text_into_json(describe_difference_input(each, true))},
                  {"calls", long_text(builder, each->calls)}));
  json_object_set_new(view, "comparison", text_into_json(describe_comparison(builder->results)));
  set_list(view, "differences", differences, builder->limits->findings);
}

static void add_findings(json_t *view, const struct builder *builder) {
  const struct results *results = builder->results;
  json_t *findings = json_array(), *fixed = json_array();
  shown_findings_t shown = shown_findings(results);
  VEC_EACH (finding, &shown)
    json_array_append_new(findings, view_finding(builder, *finding));
  VEC_FREE(&shown);
  VEC_EACH (each, &results->fixed)
    json_array_append_new(
        fixed, OBJECT_OF({"id", text(each->id)}, {"title", text_into_json(describe_fixed(each))}));
  ADD_PAIRS(view, {"finding_groups", text_into_json(describe_finding_groups(results))},
            {"findings_left_out", text_into_json(describe_findings_left_out(results))});
  set_list(view, "findings", findings, builder->limits->findings);
  set_list(view, "fixed", fixed, builder->limits->findings);
}

/* Splits a text at its backticks, which quote code. */
static json_t *view_quotes(const char *value) {
  json_t *parts = json_array();
  char *copy = xstrdup(text_or(value, ""));
  for (char *rest = copy, *part; (part = strsep(&rest, "`"));)
    json_array_append_new(parts, OBJECT_OF({"text", text(part)},
                                           {"is_code", json_boolean(json_array_size(parts) % 2)}));
  free(copy);
  return parts;
}

static json_t *view_uncovered(const struct results *results) {
  json_t *rows = json_array();
  VEC_EACH (piece, &results->uncovered) {
    const struct file_coverage *file = results_find_file(results, text_or(piece->place.file, ""));
    json_t *row = file ? file_link(file) : json_object();
    json_array_append_new(rows, ADD_PAIRS(row, {"piece", text_into_json(describe_uncovered(piece))},
                                          {"needs", view_quotes(piece->needs)}));
  }
  return rows;
}

static void add_suite(json_t *view, const struct builder *builder) {
  const struct results *results = builder->results;
  struct result_counts counts = results_count(results);
  ADD_PAIRS(view, {"tests", text_into_json(describe_tests(results))},
            {"explored", phrase(text_count(counts.explored))},
            {"skipped", phrase(text_count(counts.skipped))},
            {"runs", phrase(text_count(results->stats.runs))},
            {"cases", phrase(text_count(results->stats.cases))},
            {"seconds", text_json("%.0f", results->stats.seconds)});
  json_t *failed = json_array(), *skips = json_array();
  VEC_EACH (test, &results->tests)
    if (test->status == TEST_FAILED || test->status == TEST_TIMED_OUT)
      json_array_append_new(failed,
                            OBJECT_OF({"name", text(test->name)},
                                      {"status", json_string(test_status_names[test->status])},
                                      {"output", long_text(builder, test->output)}));
  set_list(view, "failed_tests", failed, builder->limits->rows);
  skip_groups_t groups = describe_skips(results);
  VEC_EACH (group, &groups)
    json_array_append_new(skips, OBJECT_OF({"reason", text(group->first->skip_reason)},
                                           {"count", phrase(text_count(group->count))},
                                           {"origin", text(group->first->origin)}));
  set_list(view, "skips", skips, builder->limits->rows);
  VEC_FREE(&groups);
}

static void add_new_calls(json_t *view, const struct results *results) {
  json_t *rows = json_array();
  VEC_EACH (function, &results->new_calls.functions) {
    struct frame declaration = {.file = function->place.file, .line = function->place.line};
    json_array_append_new(
        rows, OBJECT_OF({"name", text(function->place.function)},
                        {"place", text_into_json(describe_frame(&declaration))},
                        {"use", json_string(function_use_names[function->use])},
                        {"is_gain", json_boolean(function->use == FUNCTION_CALLED_BY_US)},
                        {"reason", text(function->reason)}));
  }
  set_list(view, "functions", rows, MAX_FUNCTIONS);
  char *counts = describe_new_calls(results);
  if (counts) json_object_set_new(view, "new_calls", text_into_json(counts));
}

static json_t *view_blockers(const blockers_t *blockers) {
  json_t *rows = json_array();
  VEC_EACH (blocker, blockers)
    json_array_append_new(rows,
                          OBJECT_OF({"place", text_into_json(describe_frame(&blocker->place))},
                                    {"cause", text(blocker->cause)},
                                    {"count", phrase(text_count(blocker->count))}));
  return rows;
}

static json_t *view_plots(const struct results *results) {
  json_t *plots = json_array(), *both[] = {plot_run(results), plot_commits(results)};
  for (size_t i = 0; i < COUNT_OF(both); i++)
    if (!json_is_null(both[i])) json_array_append_new(plots, both[i]);
  return plots;
}

json_t *template_data(const struct results *results, const struct template_limits *limits) {
  const struct builder *builder = &(struct builder){results, limits};
  json_t *view =
      OBJECT_OF({"verdict", text_into_json(describe_verdict(results))},
                {"good", json_boolean(results->exit == EXIT_CLEAN)},
                {"project", text(results->root ? path_name(results->root) : NULL)},
                {"error", long_text(builder, results->error)},
                {"commit", text_into_json(describe_commit(&results->revision))},
                {"subject", text(results->revision.subject)},
                {"warnings", schema_to_json(&texts_schema, &results->warnings, ESCAPE_READABLE)},
                {"gates", schema_to_json(&gates_schema, &results->gates, ESCAPE_READABLE)},
                {"plots", view_plots(results)}, {"version", json_string(SYMTEST_VERSION)});
  add_findings(view, builder);
  set_list(view, "uncovered", view_uncovered(results), builder->limits->findings);
  char *misuses = describe_misuses(results);
  if (misuses) json_object_set_new(view, "misuses", text_into_json(misuses));
  set_list(view, "losses", view_blockers(&results->losses), builder->limits->rows);
  set_list(view, "hard_branches", view_blockers(&results->hard_branches), builder->limits->rows);
  add_suite(view, builder);
  add_new_calls(view, results);
  add_comparison(view, builder);
  char *failures = describe_failures(results);
  if (failures) json_object_set_new(view, "failures", text_into_json(failures));
  if (results->after.lines.total) add_coverage(view, builder);
  if (results->after.lines.total && results->changes.base) add_changes(view, builder);
  return view;
}
