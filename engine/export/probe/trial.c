#include "engine/export/probe/trial.h"

#include "engine/execute/fork_points.h"
#include "engine/execute/sanitizer_output.h"
#include "engine/execute/whole_runs.h"
#include "engine/export/validation.h"
#include "support/files.h"

#include <string.h>

static struct target *target_of(const struct test_trial *trial) {
  return trial->inventory.whole_runs.items->own;
}

struct test_trial *test_trial_open(const struct export_options *options, const struct host *host,
                                   const char *executable, const strings_t *arguments) {
  struct test_trial *trial = xcalloc(1, sizeof *trial);
  char *directory = xformat("%s/trial-%u", options->scratch, pool_thread());
  trial->options = options;
  trial->plan_path = xformat("%s.plan", directory);
  trial->values_path = xformat("%s.values", directory);
  trial->name_path = xformat("%s.name", directory);
  struct validation validation = {host->invocation, executable, .arguments = *arguments};
  strings_addf(&validation.variables, "PROBE_PLAN=%s", trial->plan_path);
  strings_addf(&validation.variables, "PROBE_VALUES=%s", trial->values_path);
  strings_addf(&validation.variables, "PROBE_NAME=%s", trial->name_path);
  trial->invocation = validation_invocation(&validation, directory);
  strings_free(&validation.variables);
  directory_make(directory);
  struct invocation *invocation = &trial->invocation;
  whole_runs_add(&trial->inventory, &(invocations_t){&invocation, 1, 0}, 0);
  return trial;
}

void test_trial_close(struct test_trial *trial) {
  for (int mode = 0; mode < MODE_COUNT; mode++)
    fork_point_close(executors_current(trial->options->executors), target_of(trial), mode);
  inventory_free(&trial->inventory);
  strings_free(&trial->invocation.arguments);
  strings_free(&trial->invocation.environment);
  free(trial->invocation.directory);
  free(trial->name_path);
  free(trial->plan_path);
  free(trial->values_path);
  free(trial);
}

void test_trial_choose(const struct test_trial *trial, const char *name) {
  tree_remove(trial->name_path);
  file_write(trial->name_path, name, strlen(name));
}

/* The directory itself stays, since the fork servers are in it. */
static void empty_directory(const char *directory) {
  strings_t names = {0};
  directory_list(directory, &names);
  VEC_EACH (name, &names) {
    char *path = path_absolute(directory, *name);
    tree_remove(path);
    free(path);
  }
  strings_free(&names);
}

struct trial_result test_trial_run(struct test_trial *trial, enum mode mode,
                                   struct run_options options) {
  empty_directory(trial->invocation.directory);
  struct run run = executor_run(executors_current(trial->options->executors), target_of(trial),
                                mode, &(struct bytes){0}, options);
  const char *said = run.sanitizer_output;
  struct trial_result result = {run, .leaks = sanitizer_output_has_leaks(said),
                                .uses_freed_memory = strstr(said, "use-after-free"),
                                .lacks_memory = strstr(said, "failed to allocate")};
  sanitizer_reports_t reports = sanitizer_output_parse(said);
  VEC_EACH (report, &reports)
    result.has_faulted |= report->sanitizer != SANITIZER_LEAK;
  sanitizer_reports_free(&reports);
  result.has_faulted |= run.result.outcome > OUTCOME_EXITED;
  result.has_passed = !result.has_faulted && !result.leaks && !run.result.status;
  return result;
}
