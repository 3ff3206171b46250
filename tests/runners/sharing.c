#include "engine/discover/sharing.h"
#include "support/files.h"
#include "tests/engine/unit.h"

#include <string.h>

static struct test_result results[] = {{.name = "a", .seconds = 1e-6}, {.name = "b"}};
static const test_results_t tests = {results, COUNT_OF(results), 0};

/* A process of that test, which reads or writes that file from one time to another. */
static struct noted_process use(size_t test, const char *how, const char *path, uint64_t from,
                                uint64_t until) {
  struct noted_process noted = {xcalloc(1, sizeof *noted.invocation), .started_ns = from,
                                .ended_ns = until, .test_index = test};
  if (strcmp(how, "writes") == 0)
    strings_add(&noted.written, path);
  else
    VEC_PUSH(&noted.invocation->files, (struct recorded_file){.path = xstrdup(path)});
  return noted;
}

static bool conflict(struct noted_process first, struct noted_process second) {
  noted_processes_t processes = {0};
  VEC_PUSH(&processes, first);
  VEC_PUSH(&processes, second);
  struct sharing sharing = sharing_find(&tests, &processes);
  bool found = sharing_is_suspected(&sharing);
  sharing_free(&sharing);
  noted_processes_free(&processes);
  return found;
}

TEST(two_tests_may_not_use_a_file_while_one_writes_it) {
  assert_true(conflict(use(0, "writes", "/f", 10, 30), use(1, "writes", "/f", 20, 40)));
  assert_true(conflict(use(0, "writes", "/f", 20, 30), use(1, "reads", "/f", 10, 40)));
  assert_true(conflict(use(0, "writes", "/f", 10, 0), use(1, "reads", "/f", 900, 950)));
  assert_false(conflict(use(0, "reads", "/f", 10, 30), use(1, "reads", "/f", 20, 40)));
  assert_false(conflict(use(0, "writes", "/f", 10, 30), use(1, "writes", "/g", 20, 40)));
  assert_false(conflict(use(0, "writes", "/f", 10, 20), use(1, "writes", "/f", 30, 40)));
  assert_false(conflict(use(0, "writes", "/f", 10, 30), use(0, "reads", "/f", 20, 40)));
}

/* Returns whether there is a warning. */
static bool settle(const char *memo, bool failed_in_parallel, enum test_status in_turn) {
  struct sharing sharing = {0};
  if (failed_in_parallel) strings_add(&sharing.failed, "b");
  results[1].status = in_turn;
  char *warning = sharing_settle(memo, &sharing, &tests);
  bool warns = warning;
  results[1].status = TEST_PASSED;
  sharing_free(&sharing);
  free(warning);
  return warns;
}

TEST(a_failure_is_remembered_until_it_is_mended_and_a_disturbance_for_good) {
  char directory[] = "/tmp/symtest-sharing-XXXXXX";
  char *memo = path_absolute(mkdtemp(directory), "memo");
  assert_false(settle(memo, true, TEST_FAILED));
  assert_false(settle(memo, false, TEST_TIMED_OUT));
  assert_true(sharing_is_known(memo));
  assert_false(settle(memo, false, TEST_PASSED));
  assert_false(sharing_is_known(memo));
  assert_true(settle(memo, true, TEST_PASSED));
  assert_false(settle(memo, false, TEST_PASSED));
  assert_true(sharing_is_known(memo));
  tree_remove(directory);
  free(memo);
}

int main(void) {
  const struct CMUnitTest all[] = {
      cmocka_unit_test(two_tests_may_not_use_a_file_while_one_writes_it),
      cmocka_unit_test(a_failure_is_remembered_until_it_is_mended_and_a_disturbance_for_good)};
  return cmocka_run_group_tests(all, NULL, NULL);
}
