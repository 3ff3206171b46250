#include "engine/discover/suite.h"

#include "engine/discover/ctest.h"
#include "engine/discover/process_notes.h"
#include "engine/execute/sandbox.h"
#include "protocol/record.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/table.h"
#include "support/text.h"
#include "support/tuning.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

static const enum skip_reason skip_reasons[] = {[TEST_FAILED] = SKIP_TEST_FAILS,
                                                [TEST_TIMED_OUT] = SKIP_TEST_HANGS,
                                                [TEST_SKIPPED] = SKIP_TEST_SKIPPED};

static char *run_command(const struct suite_options *options, char *const *environment,
                         test_results_t *tests) {
  const strings_t *command = options->command;
  struct bytes output = {0}, name = {0};
  double start = clock_seconds();
  double timeout_ms = options->test_timeout_s * 1e3 * COMMAND_TIMEOUT_FACTOR;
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
  VEC_PUSH(tests, test);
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
  const struct noted_process *x = a, *y = b;
  if (x->test_index != y->test_index) return x->test_index < y->test_index ? -1 : 1;
  int order = strcmp(x->invocation->program, y->invocation->program);
  if (order) return order;
  return x->started_ns < y->started_ns ? -1 : x->started_ns > y->started_ns;
}

/* Names each invocation's test, orders them, and drops repeats. */
static void take_invocations(noted_processes_t *processes, const struct ctest_list *list,
                             struct suite *suite) {
  VEC_EACH (noted, processes) {
    struct invocation *invocation = noted->invocation;
    noted->test_index = ctest_list_find(list, &noted->ancestor, invocation);
    bool known = noted->test_index < suite->tests.count;
    const struct test_result *test = known ? &suite->tests.items[noted->test_index] : NULL;
    invocation->test = test ? xstrdup(test->name) : name_by_program(invocation);
    if (test && test->status != TEST_PASSED) invocation->skip_reason = skip_reasons[test->status];
  }
  VEC_SORT(processes, by_test);
  struct table seen = {0};
  VEC_EACH (noted, processes) {
    if (table_add(&seen, hash_invocation(noted->invocation)))
      VEC_PUSH(&suite->invocations, noted->invocation);
    else
      invocation_free(noted->invocation);
    strings_free(&noted->ancestor);
  }
  table_free(&seen);
}

static char *explain_no_program(const struct suite *suite) {
  VEC_EACH (test, &suite->tests)
    if (test->output)
      return xformat("no program built by symsan-cc ran, and the test %s failed:\n%.2000s",
                     test->name, test->output);
  return xstrdup("the tests ran no program that was built by symsan-cc. Configure a new build "
                 "directory with -DCMAKE_TOOLCHAIN_FILE=symsan.cmake or symsan-configure, or "
                 "rebuild everything with CC=symsan-cc and CXX=symsan-c++");
}

static char *run_tests(const struct suite_options *options, const char *notes, struct suite *suite,
                       struct ctest_list *list) {
  strings_t environment = {0};
  strings_addf(&environment, RECORD_VARIABLE "=%d:%s", getpid(), notes);
  strings_addf(&environment, "SYMSAN_TWIN=%s", variant_key(VARIANT_COVERAGE));
  strings_addf(&environment, "GCOV_PREFIX=%s", suite->coverage_directory);
  strings_add(&environment, "GCOV_PREFIX_STRIP");
  struct ctest_options ctest = {options->only, options->config, options->test_timeout_s,
                                options->scratch, environment.items};
  char *error = options->command->count ? run_command(options, environment.items, &suite->tests)
                                        : ctest_run(&ctest, &suite->tests, list);
  strings_free(&environment);
  char *no_room = sandbox_check_room(options->scratch);
  if (no_room) free(error), error = no_room;
  if (!error && process_interrupted()) error = xstrdup("interrupted while the tests were running");
  return error;
}

struct suite suite_run(const struct suite_options *options, struct sites *coverage_sites) {
  char *notes = path_absolute(options->scratch, "records");
  struct suite suite = {.coverage_directory = path_absolute(options->scratch, "suite")};
  if (!directory_make(notes) || !directory_make(suite.coverage_directory))
    die("cannot make a directory in %s: %s", options->scratch, strerror(errno));
  struct ctest_list list = {0};
  suite.error = run_tests(options, notes, &suite, &list);
  if (!suite.error) {
    noted_processes_t processes = process_notes_read_invocations(notes);
    take_invocations(&processes, &list, &suite);
    VEC_FREE(&processes);
    suite.covered = process_notes_read_coverage(notes, coverage_sites);
    if (!suite.invocations.count) suite.error = explain_no_program(&suite);
  }
  ctest_list_free(&list);
  tree_remove(notes);
  free(notes);
  return suite;
}

void suite_free(struct suite *suite) {
  VEC_EACH (invocation, &suite->invocations)
    invocation_free(*invocation);
  VEC_EACH (test, &suite->tests) {
    free(test->name);
    free(test->output);
  }
  VEC_FREE(&suite->invocations);
  VEC_FREE(&suite->tests);
  bytes_free(&suite->covered);
  free(suite->coverage_directory);
  free(suite->error);
}
