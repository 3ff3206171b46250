/* index.html and summary.md. The results are turned into one view, of printable strings and lists,
 * and the two templates choose from it. Each format has its limits on how much is listed. */
#include "report/coverage/changes.h"
#include "report/formats/describe.h"
#include "report/formats/json.h"
#include "report/formats/output.h"
#include "report/formats/plot.h"
#include "report/formats/schema.h"
#include "report/formats/template.h"
#include "report/formats/text.h"
#include "support/files.h"

#include <string.h>
#include <sys/param.h>

struct limits {
  size_t findings, files, rows, frames, line_runs, input_bytes, text_bytes;
};

static const struct limits page_limits = {SIZE_MAX, SIZE_MAX, 200, 64, 200, 512, 1 << 13};
/* A comment on a pull request holds 65,536 characters. */
static const struct limits comment_limits = {5, 15, 0, 6, 10, 48, 500};

struct viewer {
  const struct results *results;
  const struct limits *limits;
};

static json_t *text(const char *value) { return text_json("%.300s", text_or(value, "")); }

static json_t *phrase(struct phrase value) { return json_string(value.text); }

static json_t *long_text(const struct viewer *viewer, const char *value) {
  struct bytes lines = {0};
  text_append_lines(&lines, text_or(value, ""), viewer->limits->text_bytes);
  return text_into_json((char *)lines.data);
}

static json_t *line_list(const struct viewer *viewer, const line_numbers_t *lines) {
  return text_into_json(describe_lines(lines, viewer->limits->line_runs));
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

/* Inputs of one size are compared byte by byte. Otherwise all differs between their common start
 * and their common end. */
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

static json_t *view_input(const struct viewer *viewer, const struct finding *finding, bool after) {
  const struct bytes *input = after ? &finding->after : &finding->before;
  json_t *view = input_pieces(finding, input, viewer->limits->input_bytes);
  ADD_MEMBERS(
      view, {"when", json_string(after ? "after" : "before")},
      {"size", text_json("%s byte%s", text_count(input->size).text, text_plural(input->size))});
  return view;
}

static json_t *view_finding(const struct viewer *viewer, const struct finding *finding) {
  const struct input_result *input = describe_input_of(viewer->results, finding);
  json_t *view = OBJECT_OF({"id", text(finding->id)},
                           {"status", json_string(finding_status_names[finding->status])},
                           {"open", json_boolean(finding->status == FINDING_CONFIRMED)},
                           {"kind", text(text_or(finding->kind, "fault"))},
                           {"place", text_into_json(describe_frame(&finding->place))},
                           {"message", text(finding->message)}, {"doubt", text(finding->doubt)},
                           {"test", text(input->test)}, {"origin", text(input->origin)},
                           {"replay", text_json("%s", text_or(finding->replay, ""))},
                           {"versions", ARRAY_OF(view_input(viewer, finding, false),
                                                 view_input(viewer, finding, true))});
  json_t *stack = json_array();
  VEC_EACH (frame, &finding->stack) {
    char *description = describe_frame(frame);
    json_array_append_new(stack, text(description));
    free(description);
  }
  set_list(view, "stack", stack, viewer->limits->frames);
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

static void add_coverage(json_t *view, const struct viewer *viewer) {
  const struct results *results = viewer->results;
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
    json_object_set_new(row, "new_lines", line_list(viewer, &file->new_lines));
    json_array_append_new(files, row);
  }
  set_list(view, "files", files, viewer->limits->files);
  VEC_FREE(&sorted);
}

static void add_changes(json_t *view, const struct viewer *viewer) {
  struct reach reach = changes_reach(viewer->results);
  json_t *files = json_array();
  VEC_EACH (file, &reach.files) {
    json_t *row = file_link(file->coverage);
    for (size_t by = 0; by < REACHER_COUNT; by++)
      json_object_set_new(row, reacher_names[by], line_list(viewer, &file->lines[by]));
    json_array_append_new(files, row);
  }
  json_object_set_new(view, "changes",
                      text_into_json(reach_describe(&reach, viewer->results->changes.base)));
  set_list(view, "changed_files", files, viewer->limits->files);
  reach_free(&reach);
}

static void add_suite(json_t *view, const struct viewer *viewer) {
  const struct results *results = viewer->results;
  struct census census = describe_census(results);
  ADD_MEMBERS(view, {"tests", text_into_json(describe_tests(results))},
              {"explored", phrase(text_count(census.explored))},
              {"skipped", phrase(text_count(census.skipped))},
              {"runs", phrase(text_count(results->stats.runs))},
              {"cases", phrase(text_count(results->stats.cases))},
              {"seconds", text_json("%.0f", results->stats.seconds)});
  json_t *failed = json_array(), *skips = json_array();
  VEC_EACH (test, &results->tests)
    if (test->status == TEST_FAILED || test->status == TEST_TIMED_OUT)
      json_array_append_new(failed,
                            OBJECT_OF({"name", text(test->name)},
                                      {"status", json_string(test_status_names[test->status])},
                                      {"output", long_text(viewer, test->output)}));
  set_list(view, "failed_tests", failed, viewer->limits->rows);
  skip_groups_t groups = describe_skips(results);
  VEC_EACH (group, &groups)
    json_array_append_new(skips, OBJECT_OF({"reason", text(group->first->skip_reason)},
                                           {"count", phrase(text_count(group->count))},
                                           {"origin", text(group->first->origin)}));
  set_list(view, "skips", skips, viewer->limits->rows);
  VEC_FREE(&groups);
}

static json_t *view_obstacles(const blockers_t *obstacles) {
  json_t *rows = json_array();
  VEC_EACH (obstacle, obstacles)
    json_array_append_new(rows,
                          OBJECT_OF({"place", text_into_json(describe_frame(&obstacle->place))},
                                    {"cause", text(obstacle->cause)},
                                    {"count", phrase(text_count(obstacle->count))}));
  return rows;
}

static json_t *view_plots(const struct results *results) {
  json_t *plots = json_array(), *candidates[] = {plot_run(results), plot_commits(results)};
  for (size_t i = 0; i < COUNT_OF(candidates); i++)
    if (!json_is_null(candidates[i])) json_array_append_new(plots, candidates[i]);
  return plots;
}

static char *render(const struct viewer *viewer, const char *name, enum markup markup,
                    struct bytes *sink) {
  const struct results *results = viewer->results;
  json_t *view =
      OBJECT_OF({"verdict", text_into_json(describe_verdict(results))},
                {"good", json_boolean(results->exit == 0)},
                {"project", text(results->root ? path_name(results->root) : NULL)},
                {"error", long_text(viewer, results->error)},
                {"commit", text_into_json(describe_commit(&results->revision))},
                {"subject", text(results->revision.subject)},
                {"warnings", schema_to_json(&texts_shape, &results->warnings, SPELL_READABLE)},
                {"gates", schema_to_json(&gates_shape, &results->gates, SPELL_READABLE)},
                {"plots", view_plots(results)}, {"version", json_string(SYMTEST_VERSION)});
  json_t *findings = json_array();
  VEC_EACH (finding, &results->findings)
    json_array_append_new(findings, view_finding(viewer, finding));
  set_list(view, "findings", findings, viewer->limits->findings);
  set_list(view, "losses", view_obstacles(&results->losses), viewer->limits->rows);
  set_list(view, "resisted", view_obstacles(&results->hard_branches), viewer->limits->rows);
  add_suite(view, viewer);
  if (results->after.lines.total) add_coverage(view, viewer);
  if (results->after.lines.total && results->changes.base) add_changes(view, viewer);
  char *error = template_render(name, markup, view, sink);
  json_decref(view);
  return error;
}

char *page_render(const struct results *results, struct bytes *sink) {
  return render(&(struct viewer){results, &page_limits}, "index.html", MARKUP_HTML, sink);
}

char *markdown_render(const struct results *results, struct bytes *sink) {
  return render(&(struct viewer){results, &comment_limits}, "summary.md", MARKUP_MARKDOWN, sink);
}
