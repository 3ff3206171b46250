#include "engine/cli/export.h"

#include "engine/cli/find_inputs.h"
#include "engine/compare/observables.h"
#include "engine/corpus/sample.h"
#include "engine/execute/whole_runs.h"
#include "engine/export/export.h"
#include "report/coverage/diff.h"
#include "report/formats/results_json.h"
#include "support/files.h"

#include <string.h>

static char *check_directory(const struct run_context *context, const char *path) {
  if (path_below(path, context->settings->root) || strcmp(context->output.path, path) == 0)
    return xformat("%s is no place for the tests. Give them a directory of their own, such as "
                   "tests/generated",
                   path);
  return NULL;
}

/* A run under --diff has left its differences in its results, which need not be there. */
static char *read_results(const struct run_context *context, struct results *last,
                          struct results *changed) {
  const struct settings *settings = context->settings;
  char *path = path_absolute(context->output.path, RESULTS_JSON_NAME);
  char *error = file_exists(path) ? results_json_load(context->output.path, last) : NULL;
  free(path);
  changed->root = xstrdup(settings->root);
  if (!error && settings->changed_only) error = report_changes(changed, settings->diff);
  if (!error && changed->warnings.count) error = xstrdup(changed->warnings.items[0]);
  return error;
}

static bool tries_mutants(const struct settings *settings) {
  return !strings_match(&settings->without, "mutants");
}

static struct observables list_observables(const struct run_context *context,
                                           const invocations_t *tests) {
  struct base today = base_of_today(
      &(struct base_request){context->settings->root, context->build, .invocations = tests});
  struct observables observables = observables_create(&today, context->sites.of[VARIANT_COVERAGE]);
  base_free(&today);
  return observables;
}

static char *write_tests(const struct run_context *context, struct export_directory *directory,
                         const cases_t *cases, size_t committed_count, size_t stored_count) {
  const struct settings *settings = context->settings;
  struct results last = {0}, changed = {0};
  struct export_result result = {.error = read_results(context, &last, &changed)};
  struct found_inputs found = {0};
  if (!result.error) {
    found = find_inputs_of_cases(context, cases, true);
    result.error = found.error;
  }
  matched_cases_t matches =
      match_cases(&(cases_t){cases->items, stored_count, 0}, &found.inventory);
  matched_cases_t sample = match_cases(
      &(cases_t){cases->items + stored_count, cases->count - stored_count, 0}, &found.inventory);
  struct observables observables = {0};
  if (!result.error && tries_mutants(settings))
    observables = list_observables(context, &found.suite.invocations);
  struct export_request request = {
      .options = {.root = settings->root,
                  .build = context->build,
                  .scratch = context->output.scratch,
                  .executors = &context->executors,
                  .triage = &context->triage,
                  .symbolizer = context->triage.symbolizer,
                  .sites = context->sites,
                  .observables = observables.table,
                  .snapshots = !strings_match(&settings->without, "snapshots")},
      .directory = directory,
      .cases = &matches,
      .committed_count = committed_count,
      .sample = &sample,
      .suite_covered = &found.suite.covered,
      .tests = &found.suite.invocations,
      .inventory = &found.inventory,
      .drivers = &found.added.drivers,
      .comparison = &last.comparison,
      .changes = settings->changed_only ? &changed.changes : NULL,
      .max_tests = settings->max_tests};
  if (!result.error) result = export_cases(&request);
  fputs(bytes_text(&result.summary), stdout);
  bytes_free(&result.summary);
  if (observables.table) observables_free(&observables);
  VEC_FREE(&sample);
  VEC_FREE(&matches);
  found_inputs_free(&found);
  results_free(&changed);
  results_free(&last);
  return result.error;
}

/* The directory's own cases come first, so that its version of a case wins. Those committed to
 * another directory belong there, and are left out. So is a whole run with no failure, which is a
 * test already. */
static char *export_into(struct run_context *context, struct export_directory *directory) {
  cases_t cases = {0};
  char *error = store_load(directory->path, &cases);
  size_t committed_count = cases.count;
  for (size_t i = context->committed_count; i < context->stored.count; i++) {
    struct stored_case *stored = &context->stored.items[i];
    if (strcmp(stored->kind, whole_run_kind.name) != 0 || stored->failure.place)
      cases_take(&cases, stored);
  }
  size_t stored_count = cases.count;
  if (tries_mutants(context->settings)) corpus_sample_load(context->output.path, &cases);
  if (!error && !cases.count)
    error =
        xformat("there are no cases to export in %s. Do `symtest run` first", context->output.path);
  if (!error) error = write_tests(context, directory, &cases, committed_count, stored_count);
  cases_free(&cases);
  return error;
}

int command_export(const struct settings *settings) {
  if (settings->operands.count != 1) die("export takes one directory, such as ../tests/generated");
  if (settings->changed_only && !settings->diff)
    die("--changed-only needs --diff, to name the revision since which the code has changed");
  struct run_context context;
  struct export_directory directory = {0};
  char *error = run_context_open(&context, settings);
  if (!error) error = export_directory_open(&directory, settings->operands.items[0]);
  if (!error) error = check_directory(&context, directory.path);
  if (!error) error = export_into(&context, &directory);
  int status = error ? EXIT_BROKEN : EXIT_CLEAN;
  fflush(stdout);
  if (error) fprintf(stderr, "symtest: %s\n", error);
  free(error);
  export_directory_close(&directory);
  run_context_close(&context);
  return status;
}
