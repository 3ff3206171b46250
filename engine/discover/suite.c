#include "engine/discover/suite.h"

#include "engine/discover/ctest.h"
#include "engine/discover/recording.h"
#include "protocol/record.h"
#include "report/report.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/table.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { COMMAND_TIMEOUT_FACTOR = 10 };

static const char *refusal_for(enum test_status status) {
  static const char *const refusals[] = {[TEST_FAILED] = "its test fails before any change",
                                         [TEST_TIMED_OUT] = "its test hangs before any change",
                                         [TEST_SKIPPED] = "its test skipped itself"};
  return refusals[status];
}

static char *run_command(const struct workspace *workspace, const strings_t *command,
                         char *const *environment, struct results *results) {
  struct bytes output = {0}, name = {0};
  double start = clock_seconds();
  double timeout_ms = workspace->settings->test_timeout_s * 1e3 * COMMAND_TIMEOUT_FACTOR;
  int status =
      process_run(&(struct command){.argv = command->items,
                                    .environment = environment,
                                    .output = &output,
                                    .errors = &output,
                                    .timeout_ms = (unsigned)fmin(timeout_ms + 1, INT32_MAX)});
  if (status == PROCESS_NOT_STARTED)
    return xformat("cannot run %s: %s. After --, give the command that runs the tests",
                   command->items[0], strerror(errno));
  VEC_EACH (word, command) {
    if (name.size) bytes_append(&name, " ", 1);
    text_append_shell_word(&name, *word);
  }
  struct test_result test = {.name = (char *)name.data, .seconds = clock_seconds() - start};
  if (status) test.status = status == PROCESS_TIMED_OUT ? TEST_TIMED_OUT : TEST_FAILED;
  if (status) test.output = xstrdup(bytes_text(&output));
  VEC_PUSH(&results->tests, test);
  bytes_free(&output);
  return NULL;
}

/* Without CTest, a test is known only by the program that it starts. */
static char *name_by_program(const struct invocation *invocation) {
  const char *name = path_name(invocation->program);
  return xstrdup(strncmp(name, "lt-", 3) == 0 ? name + 3 : name);
}

static uint64_t hash_invocation(const struct invocation *invocation) {
  uint64_t hash = hash_text(invocation->program, hash_text(invocation->directory, 0));
  hash = hash_text(invocation->test, hash);
  VEC_EACH (argument, &invocation->arguments)
    hash = hash_text(*argument, hash);
  VEC_EACH (file, &invocation->files)
    hash = bytes_hash(&file->content, hash);
  return bytes_hash(&invocation->standard_input, hash);
}

static int by_test(const void *a, const void *b) {
  const struct recorded *x = a, *y = b;
  if (x->test_index != y->test_index) return x->test_index < y->test_index ? -1 : 1;
  int order = strcmp(x->invocation->program, y->invocation->program);
  if (order) return order;
  return x->started_ns < y->started_ns ? -1 : x->started_ns > y->started_ns;
}

/* Names each invocation's test, orders them, and drops repeats. */
static void adopt(recordings_t *recordings, const struct ctest *ctest,
                  const struct results *results, struct suite *suite) {
  VEC_EACH (recorded, recordings) {
    struct invocation *invocation = recorded->invocation;
    recorded->test_index = ctest ? ctest_find(ctest, &recorded->ancestor, invocation) : SIZE_MAX;
    bool known = recorded->test_index < results->tests.count;
    const struct test_result *test = known ? &results->tests.items[recorded->test_index] : NULL;
    invocation->test = test ? xstrdup(test->name) : name_by_program(invocation);
    if (test && test->status != TEST_PASSED) invocation->refusal = refusal_for(test->status);
  }
  VEC_SORT(recordings, by_test);
  struct table seen = {0};
  VEC_EACH (recorded, recordings) {
    if (table_add(&seen, hash_invocation(recorded->invocation)))
      VEC_PUSH(&suite->invocations, recorded->invocation);
    else
      invocation_free(recorded->invocation);
    strings_free(&recorded->ancestor);
  }
  table_free(&seen);
}

static char *explain_no_program(const struct results *results) {
  VEC_EACH (test, &results->tests)
    if (test->output)
      return xformat("no program built by symsan-cc ran, and the test %s failed:\n%.2000s",
                     test->name, test->output);
  return xstrdup("the tests ran no program that was built by symsan-cc. Configure a new build "
                 "directory with -DCMAKE_TOOLCHAIN_FILE=symsan.cmake or symsan-configure, or "
                 "rebuild everything with CC=symsan-cc and CXX=symsan-c++");
}

char *suite_run(struct workspace *workspace, const strings_t *command, const strings_t *only,
                struct suite *suite, struct results *results) {
  char *records = path_absolute(workspace->scratch, "records");
  suite->coverage_directory = path_absolute(workspace->scratch, "suite");
  if (!directory_make(records) || !directory_make(suite->coverage_directory))
    die("cannot make a directory in %s: %s", workspace->scratch, strerror(errno));
  strings_t environment = {0};
  strings_addf(&environment, RECORD_VARIABLE "=%d:%s", getpid(), records);
  strings_addf(&environment, "SYMSAN_TWIN=%s", variant_key(VARIANT_COVERAGE));
  strings_addf(&environment, "GCOV_PREFIX=%s", suite->coverage_directory);
  strings_add(&environment, "GCOV_PREFIX_STRIP");

  struct ctest *ctest = NULL;
  char *error = command->count ? run_command(workspace, command, environment.items, results)
                               : ctest_run(workspace, only, environment.items, results, &ctest);
  char *no_room = workspace_check_room(workspace);
  if (no_room) free(error), error = no_room;
  if (!error && process_interrupted()) error = xstrdup("interrupted while the tests were running");
  if (!error) {
    recordings_t recordings = recording_read_invocations(records);
    adopt(&recordings, ctest, results, suite);
    VEC_FREE(&recordings);
    struct sites *sites = workspace->sites[VARIANT_COVERAGE];
    suite->covered = recording_read_coverage(records, sites);
    suite->covered_count = sites_count(sites);
    if (!suite->invocations.count) error = explain_no_program(results);
  }
  if (ctest) ctest_free(ctest);
  strings_free(&environment);
  tree_remove(records);
  free(records);
  return error;
}

void suite_free(struct suite *suite) {
  VEC_EACH (invocation, &suite->invocations)
    invocation_free(*invocation);
  VEC_FREE(&suite->invocations);
  free(suite->covered);
  free(suite->coverage_directory);
}
