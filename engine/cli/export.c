#include "engine/cli/export.h"

#include "engine/cli/find_inputs.h"
#include "engine/execute/input_kinds.h"
#include "engine/execute/whole_runs.h"
#include "engine/export/export.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

static char *check_directory(const struct run_context *context, const char *path) {
  if (path_below(path, context->settings->root) || strcmp(context->output.path, path) == 0)
    return xformat("%s is no place for the tests. Give them a directory of their own, such as "
                   "tests/generated",
                   path);
  return NULL;
}

static char *write_tests(const struct run_context *context, struct export_directory *directory,
                         const cases_t *cases, size_t committed_count) {
  struct found_inputs found = find_inputs_of_cases(context, cases, true);
  struct export_result result = {.error = found.error};
  matched_cases_t matches = match_cases(cases, &found.inventory);
  struct export_request request = {.options = {.root = context->settings->root,
                                               .build = context->build,
                                               .scratch = context->output.scratch,
                                               .executors = &context->executors,
                                               .triage = &context->triage,
                                               .symbolizer = context->triage.symbolizer,
                                               .sites = context->sites},
                                   .directory = directory,
                                   .cases = &matches,
                                   .committed_count = committed_count,
                                   .suite_covered = &found.suite.covered};
  if (!result.error) result = export_cases(&request);
  fputs(bytes_text(&result.summary), stdout);
  bytes_free(&result.summary);
  VEC_FREE(&matches);
  found_inputs_free(&found);
  return result.error;
}

/* The directory's own cases come first, so that its version of a case wins. Those committed to
 * another directory belong there, and are left out. So are whole runs, which are tests already. */
static char *export_into(struct run_context *context, struct export_directory *directory) {
  cases_t cases = {0};
  char *error = store_load(directory->path, &cases);
  size_t committed_count = cases.count;
  size_t sequences = 0;
  for (size_t i = context->committed_count; i < context->stored.count; i++) {
    struct stored_case *stored = &context->stored.items[i];
    const struct input_kind *kind = input_kind_named(stored->kind);
    if ((kind && kind->is_sequence) || stored->failure.place)
      sequences++;
    else if (strcmp(stored->kind, whole_run_kind.name) != 0)
      cases_take(&cases, stored);
  }
  if (!error && sequences)
    printf("Left out %zu case%s of new calls or failures, which cannot be exported.\n", sequences,
           text_plural(sequences));
  if (!error && !cases.count && sequences)
    error = xformat("there are no other cases to export in %s", context->output.path);
  if (!error && !cases.count)
    error =
        xformat("there are no cases to export in %s. Do `symtest run` first", context->output.path);
  if (!error) error = write_tests(context, directory, &cases, committed_count);
  cases_free(&cases);
  return error;
}

int command_export(const struct settings *settings) {
  if (settings->operands.count != 1) die("export takes one directory, such as ../tests/generated");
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
