#include "engine/discover/suite.h"

#include "engine/discover/automake.h"
#include "engine/discover/ctest.h"
#include "engine/discover/ctest_overlay.h"
#include "engine/discover/repeats.h"
#include "engine/discover/sharing.h"
#include "engine/discover/test_cases.h"
#include "engine/discover/test_output.h"
#include "engine/execute/sandbox.h"
#include "protocol/record.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/text.h"
#include "support/tuning.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* One run of the suite. */
struct recording {
  const struct suite_options *options;
  char *notes, *coverage_directory;
  struct timespec started; /* by the clock that stamps files */
  test_results_t tests;    /* as their runner knows them, each with its output */
  struct ctest_list list;
  noted_processes_t processes;
  struct table callees;
};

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
  text_blank_zeros(&output);
  test.output = xstrdup(bytes_text(&output));
  VEC_PUSH(tests, test);
  bytes_free(&output);
  return NULL;
}

/* Without CTest, a test is known only by the program that it starts. */
static char *name_by_program(const struct invocation *invocation) {
  const char *name = path_name(invocation->program);
  return xstrdup(strncmp(name, "lt-", 3) == 0 ? name + 3 : name);
}

static void take_result(struct invocation *invocation, const struct test_result *test) {
  if (test->status != TEST_PASSED) invocation->skip_reason = skip_reasons[test->status];
  invocation->seconds = test->status == TEST_PASSED ? test->seconds : 0;
}

static void assign_to_ctest(struct recording *recording) {
  VEC_EACH (noted, &recording->processes) {
    struct invocation *invocation = noted->invocation;
    size_t depth = noted->ancestors.count; /* the last is CTest */
    const strings_t *command =
        depth > 1 ? &noted->ancestors.items[depth - 2].arguments : &(strings_t){0};
    noted->test_index = ctest_list_find(&recording->list, command, invocation);
    bool known = noted->test_index < recording->tests.count;
    const struct test_result *test = known ? &recording->tests.items[noted->test_index] : NULL;
    invocation->test = test ? xstrdup(test->name) : name_by_program(invocation);
    if (test) take_result(invocation, test);
  }
}

/* Automake's tests take the command's place, unless it failed in a way that none of them did. */
static void assign_to_command(struct recording *recording) {
  struct test_result *command = recording->tests.items;
  test_results_t tests = automake_read_tests(&(struct automake_run){command, recording->started},
                                             &recording->processes);
  VEC_EACH (noted, &recording->processes) {
    noted->invocation->test = name_by_program(noted->invocation);
    if (noted->test_index < tests.count) {
      noted->invocation->harness_test = xstrdup(tests.items[noted->test_index].name);
      take_result(noted->invocation, &tests.items[noted->test_index]);
    } else {
      noted->test_index = tests.count;
      noted->invocation->seconds = command->status == TEST_PASSED ? command->seconds : 0;
    }
  }
  bool explained = tests.count && command->status == TEST_PASSED;
  VEC_EACH (test, &tests)
    explained |= test->status == command->status;
  if (!explained) {
    VEC_PUSH(&tests, *command);
    recording->tests.count = 0;
  }
  test_results_clear(&recording->tests);
  recording->tests = tests;
}

static int by_program(const void *a, const void *b) {
  const struct noted_process *x = a, *y = b;
  int order = strcmp(x->invocation->program, y->invocation->program);
  if (order) return order;
  return x->started_ns < y->started_ns ? -1 : x->started_ns > y->started_ns;
}

static int by_test(const void *a, const void *b) {
  const struct noted_process *x = a, *y = b;
  if (x->test_index != y->test_index) return x->test_index < y->test_index ? -1 : 1;
  return by_program(a, b);
}

static bool ran_our_program(const noted_processes_t *processes) {
  VEC_EACH (noted, processes)
    if (noted->is_ours) return true;
  return false;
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

/* For the processes that lose the environment; see protocol/record.h. */
static void hold_notes_open(struct recording *recording) {
  int fd = open(recording->notes, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat status = {0};
  if (fd < 0 || fstat(fd, &status) != 0 || dup3(fd, RECORD_FD, O_CLOEXEC) < 0)
    die("cannot open %s as descriptor %d: %s", recording->notes, RECORD_FD, strerror(errno));
  close(fd);
  recording->started = status.st_mtim;
}

static void ask_for_switches(const struct recording *recording) {
  char *path = xformat("%s" RECORD_SWITCHES, recording->notes);
  if (!file_write(path, "", 0)) die("cannot write %s: %s", path, strerror(errno));
  free(path);
}

static char *run_tests(struct recording *recording, size_t jobs) {
  const struct suite_options *options = recording->options;
  strings_t environment = {0};
  strings_addf(&environment, RECORD_VARIABLE "=%d:%s", getpid(), recording->notes);
  strings_addf(&environment, "SYMSAN_TWIN=%s", variant_key(VARIANT_COVERAGE));
  strings_addf(&environment, "GCOV_PREFIX=%s", recording->coverage_directory);
  strings_add(&environment, "GCOV_PREFIX_STRIP");
  strings_add(&environment, CTEST_NUMBER_VARIABLE);
  /* Check has a limit of its own on each case. */
  if (!getenv("CK_TIMEOUT_MULTIPLIER"))
    strings_addf(&environment, "CK_TIMEOUT_MULTIPLIER=%d", OWN_TIMEOUT_FACTOR);
  struct ctest_options ctest = {options->only,
                                options->config,
                                options->test_timeout_s,
                                options->open_timeout_s,
                                options->scratch,
                                environment.items,
                                jobs};
  if (options->extra == SUITE_SWITCHES) ask_for_switches(recording);
  hold_notes_open(recording);
  char *error = options->command->count ? run_command(options, environment.items, &recording->tests)
                                        : ctest_run(&ctest, &recording->tests, &recording->list);
  close(RECORD_FD);
  strings_free(&environment);
  char *no_room = sandbox_check_room(options->scratch);
  if (no_room) free(error), error = no_room;
  if (deadline_passed()) {
    free(error);
    error = xstrdup("--total-time ran out while the tests were running");
  }
  if (!error && process_interrupted()) error = xstrdup("interrupted while the tests were running");
  return error;
}

/* Gives each process its test, and orders them by the name that ids hold, and then by time. */
static void read_processes(struct recording *recording) {
  recording->processes = process_notes_read_invocations(recording->notes, &recording->callees);
  bool has_command = recording->options->command->count;
  (has_command ? assign_to_command : assign_to_ctest)(recording);
  VEC_SORT(&recording->processes, has_command ? by_program : by_test);
}

static char *record(struct recording *recording, size_t jobs) {
  if (!directory_make(recording->notes) || !directory_make(recording->coverage_directory))
    die("cannot make a directory in %s: %s", recording->options->scratch, strerror(errno));
  char *error = run_tests(recording, jobs);
  if (!error) read_processes(recording);
  return error;
}

static void forget(struct recording *recording) {
  noted_processes_free(&recording->processes);
  table_free(&recording->callees);
  test_results_clear(&recording->tests);
  ctest_list_free(&recording->list);
  recording->list = (struct ctest_list){0};
  tree_remove(recording->notes);
}

/* Whoever sets CTest's own variable knows what the suite can bear. */
static size_t jobs_allowed(const struct suite_options *options) {
  size_t level = strtoul(text_or(getenv("CTEST_PARALLEL_LEVEL"), ""), NULL, 10);
  return level && level < options->jobs ? level : options->jobs;
}

static char *record_in_parallel(struct recording *recording, char **warning) {
  const struct suite_options *options = recording->options;
  struct sharing sharing = {0};
  if (!sharing_is_known(options->memo)) {
    char *error = record(recording, jobs_allowed(options));
    if (error || recording->tests.count < 2) return error;
    sharing = sharing_find(&recording->tests, &recording->processes);
    if (!sharing_is_suspected(&sharing)) return NULL;
    forget(recording);
    tree_remove(recording->coverage_directory);
    progress_begin("running the tests again, one at a time", 0);
  }
  char *error = record(recording, 1);
  if (!error) *warning = sharing_settle(options->memo, &sharing, &recording->tests);
  sharing_free(&sharing);
  return error;
}

struct suite suite_run(const struct suite_options *options, struct sites *coverage_sites) {
  struct recording recording = {options, .notes = xformat("%s" RECORD_DIRECTORY, options->scratch)};
  recording.coverage_directory = xformat("%s" RECORD_GCOV_SUFFIX, recording.notes);
  struct suite suite = {.coverage_directory = recording.coverage_directory};
  suite.error = !options->command->count && jobs_allowed(options) > 1
                    ? record_in_parallel(&recording, &suite.warning)
                    : record(&recording, 1);
  if (options->extra == SUITE_FINGERPRINTS) take_fingerprints(&recording.processes);
  suite.tests = test_cases_of(&recording.tests, &recording.processes);
  if (!suite.error) {
    suite.invocations = take_distinct_invocations(&recording.processes);
    suite.covered = process_notes_read_coverage(recording.notes, coverage_sites);
    suite.callees = recording.callees;
    recording.callees = (struct table){0};
    if (!ran_our_program(&recording.processes)) suite.error = explain_no_program(&suite);
  }
  forget(&recording);
  free(recording.notes);
  return suite;
}

void suite_free(struct suite *suite) {
  VEC_EACH (invocation, &suite->invocations)
    invocation_free(*invocation);
  VEC_FREE(&suite->invocations);
  test_results_clear(&suite->tests);
  bytes_free(&suite->covered);
  table_free(&suite->callees);
  free(suite->coverage_directory);
  free(suite->error);
  free(suite->warning);
}
