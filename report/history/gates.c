#include "report/history/gates.h"

#include "report/formats/descriptions.h"
#include "report/formats/differences.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/line_directives.h"
#include "support/root.h"

#include <string.h>
#include <sys/param.h>

static void add_gate(struct results *results, char *name, bool passed, char *message) {
  VEC_PUSH(&results->gates, (struct gate_result){name, message, passed});
}

static void check_floor(struct results *results, const char *unit, struct tally now,
                        double percent) {
  if (percent <= 0) return;
  add_gate(results, xformat("%s floor", unit), tally_percent(now) >= percent,
           xformat("%s covered, and the floor is %g%%", text_tally(now).text, percent));
}

static void check_drop(struct results *results, const char *unit, struct tally now,
                       struct tally then) {
  char *commit = describe_commit(&results->ancestors.items->revision);
  bool passed = !then.total || tally_percent(now) >= tally_percent(then);
  add_gate(
      results, xformat("no drop in %s", unit), passed,
      xformat("%s covered, and %s at %s", text_tally(now).text, text_tally(then).text, commit));
  free(commit);
}

static bool is_listed(const struct milestone *milestone, const char *path) {
  VEC_EACH (file, &milestone->files)
    if (strcmp(text_or(file->path, ""), path) == 0) return true;
  return false;
}

/* Whether a line with older counts may have got this file wrong: one with #line, or one that it
 * lacks and that is a module, generated, or outside the root. */
static bool was_counted_otherwise(const struct results *results, const char *path) {
  char *absolute = path_absolute(results->root, path);
  char *build = root_search_upward(absolute, STORE_NAME "/" STORE_ROOT_FILE);
  bool is_ordinary = *path != '/' && line_directive_is_source(absolute) &&
                     (!build || path_below(build, results->root));
  line_directives_t directives = line_directives_read(absolute);
  bool differs = directives.count || (!is_ordinary && !is_listed(results->ancestors.items, path));
  line_directives_free(&directives);
  free(build);
  free(absolute);
  return differs;
}

/* The older line had no new calls, which bring in files that no test links. */
static bool is_only_for_new_calls(const struct results *results, const struct file_coverage *file) {
  return results->new_calls.functions.count && !file->before.lines.covered &&
         !is_listed(results->ancestors.items, file->path);
}

static void subtract(struct tally *sum, struct tally part) {
  *sum = (struct tally){sum->covered - MIN(sum->covered, part.covered),
                        sum->total - MIN(sum->total, part.total)};
}

/* Compares only what was counted in the same way, so that a better count is not taken for a drop.
 */
static void check_drop_from_older(struct results *results) {
  const struct milestone *older = results->ancestors.items;
  struct tally now = results->after.lines, then = older->after.lines;
  VEC_EACH (file, &results->files)
    if (was_counted_otherwise(results, file->path) || is_only_for_new_calls(results, file))
      subtract(&now, file->after.lines);
  VEC_EACH (file, &older->files) {
    const char *path = text_or(file->path, "");
    if (!results_find_file(results, path) || was_counted_otherwise(results, path))
      subtract(&then, file->after.lines);
  }
  check_drop(results, "lines", now, then);
  char *commit = describe_commit(&older->revision);
  add_gate(
      results, xstrdup("no drop in branches"), true,
      xformat("not compared, since an older symtest counted those at %s in another way", commit));
  free(commit);
}

/* What could not be compared may differ. A run with no --diff has nothing to differ from. */
static void check_differences(struct results *results) {
  const struct comparison_result *comparison = &results->comparison;
  if (comparison->extent != COMPARISON_NOT_TRIED)
    add_gate(results, xstrdup(GATE_NO_DIFFERENCES),
             comparison->extent == COMPARED_WHOLLY && !comparison->differences.count,
             describe_comparison(results));
}

bool report_gates(struct results *results, const struct gates *gates) {
  if (!results->after.lines.total || results->shards > 1) return true;
  const struct coverage *now = &results->after;
  check_floor(results, "line", now->lines, gates->min_line_percent);
  check_floor(results, "branch", now->branches, gates->min_branch_percent);
  if (gates->no_drop && results->ancestors.count && results->ancestors.items->has_older_counts) {
    check_drop_from_older(results);
  } else if (gates->no_drop && results->ancestors.count) {
    const struct coverage *then = &results->ancestors.items->after;
    check_drop(results, "lines", now->lines, then->lines);
    check_drop(results, "branches", now->branches, then->branches);
  } else if (gates->no_drop) {
    add_gate(results, xstrdup("no drop"), true, xstrdup("no earlier commit is recorded"));
  }
  if (gates->no_differences) check_differences(results);
  bool passed = true;
  VEC_EACH (gate, &results->gates)
    passed &= gate->passed;
  return passed;
}
