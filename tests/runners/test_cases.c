/* How a test's output, and its program's listing, become the tests that reports count. */
#include "engine/discover/test_cases.h"
#include "engine/discover/test_output.h"
#include "support/files.h"
#include "tests/engine/unit.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void expect_of(struct test_result test, noted_processes_t processes, const char *wanted) {
  static const char *const marks[] = {
      [TEST_PASSED] = "", [TEST_FAILED] = "!", [TEST_TIMED_OUT] = "~", [TEST_SKIPPED] = "?"};
  test_results_t cases = test_cases_of(&(test_results_t){&test, 1, 1}, &processes);
  struct bytes text = {0};
  VEC_EACH (each, &cases) {
    bytes_printf(&text, "%s%s%s", text.size ? "|" : "", each->name, marks[each->status]);
    assert_int_equal(!each->output, each->status == TEST_PASSED || each->status == TEST_SKIPPED);
  }
  assert_string_equal(bytes_text(&text), wanted);
  bytes_free(&text);
  test_results_clear(&cases);
}

static void expect(enum test_status status, const char *output, const char *wanted) {
  expect_of((struct test_result){"t", status, 1, (char *)output}, (noted_processes_t){0}, wanted);
}

/* The test's one program holds `mark`, and prints `listing` when it is given `option`. */
static void expect_listed(enum test_status status, const char *output, const char *mark,
                          const char *option, const char *listing, const char *wanted) {
  char directory[] = "/tmp/test-cases-XXXXXX";
  assert_non_null(mkdtemp(directory));
  char *script =
      xformat("#!/bin/sh\n# %s\ncase $1 in *%s) printf '%s'; esac\n", mark, option, listing);
  struct invocation invocation = {.program = xformat("%s/program", directory),
                                  .directory = directory};
  assert_true(file_write(invocation.program, script, strlen(script)));
  assert_int_equal(chmod(invocation.program, 0700), 0);
  strings_add(&invocation.environment, "A=b");
  struct noted_process noted = {&invocation, .is_ours = true};
  expect_of((struct test_result){"t", status, 1, (char *)output}, (noted_processes_t){&noted, 1, 1},
            wanted);
  tree_remove(directory);
  strings_free(&invocation.environment);
  free(invocation.program);
  free(script);
}

#define RUN(name) "[ RUN      ] " name "\n"
#define OK(name) RUN(name) "[       OK ] " name " (0 ms)\n"
#define BAD(name) RUN(name) "[  FAILED  ] " name ", where GetParam() = 0x55d0c8a4 (3 ms)\n"
#define RAN(count) "[==========] " #count " tests from 1 test suite ran. (0 ms total)\n"
#define BEGIN "[==========] Running 2 tests from 1 test suite.\n"

static void googletest(void **state) {
  (void)state;
  expect(TEST_PASSED, BEGIN OK("A.a") "[ DISABLED ] A.DISABLED_b\n" OK("A.ab") RAN(2),
         "A.a|A.DISABLED_b?|A.ab");
  expect(TEST_FAILED, OK("A.a") BAD("P/A.b/0") RAN(2) "[  FAILED  ] P/A.b/0\n", "A.a|P/A.b/0!");
  expect(TEST_PASSED,
         "\033[0;32m[ RUN      ] \033[mA.a\r\nno newline\033[0;32m[       OK ] \033[mA.a\n" RAN(1),
         "A.a");
  expect(TEST_TIMED_OUT, BEGIN OK("A.a") RUN("A.b"), "A.a|A.b~");
}

static void cases_must_account_for_their_test(void **state) {
  (void)state;
  expect(TEST_PASSED, BEGIN OK("A.a"), "t");                     /* the output was cut */
  expect(TEST_FAILED, BAD("A.a") RAN(2), "t!");                  /* --gtest_brief */
  expect(TEST_PASSED, OK("A.a") BAD("A.b") RAN(2), "t");         /* WILL_FAIL */
  expect(TEST_FAILED, OK("A.a") OK("A.b") RAN(2), "A.a|A.b|t!"); /* it fails at its exit */
  expect(TEST_SKIPPED, OK("A.a") RAN(1), "t?");
  expect(TEST_PASSED, "ok\nsteps 1..3 are done\n", "t");
}

static void names_are_unique(void **state) {
  (void)state;
  expect(TEST_PASSED, OK("a") OK("b") RAN(2) OK("a") RAN(1), "t: a|b|t: a (2)");
  expect(TEST_PASSED, "1..2\nok 1\nok 2\n", "t: 1|t: 2");
}

static void frameworks_for_c(void **state) {
  (void)state;
  expect(TEST_FAILED,
         RUN("a") "[       OK ] a\n" RUN("b") "[  ERROR   ] --- 1 != 2\n[  FAILED  ] b\n"
                                              "[==========] 2 test(s) run.\n[  FAILED  ] b\n",
         "a|b!");
  expect(TEST_FAILED,
         "t.c:3:a:PASS\nt.c:9:b:FAIL: Expected 1\nt.c:12:c:IGNORE\n3 Tests 1 Failures 1 Ignored \n",
         "a|b!|c?");
  expect(TEST_FAILED,
         "50%: Checks: 2, Failures: 1, Errors: 0\nt.c:4:P:Core:a:0: Passed\nt.c:8:F:Core:b:0: no\n",
         "a|b!");
  expect(TEST_FAILED, "ok 1 - a\nnot ok 2 b\nok 3 c # SKIP no disk\nnot ok 4 - d # TODO\n1..4\n",
         "a|b!|c?|d");
}

#define DASHES "-------------------------------------------------------------------------------\n"
#define REPORT(name, word)                                                                         \
  DASHES name "\n" DASHES "t.cpp:3\n.......\n\nt.cpp:4: " word ":\n  no\n\n"

static void catch2(void **state) {
  (void)state;
  static const char two[] = "--list-test-names-only", three[] = "_ZN5Catch7AutoReg";
  expect_listed(TEST_PASSED, "All tests passed (5 assertions in 2 test cases)\n", two, "names-only",
                "a\\nb c\\n", "a|b c");
  expect_listed(TEST_FAILED,
                REPORT("b\n  a", "FAILED")
                    REPORT("c", "SKIPPED") "test cases: 3 | 1 passed | 1 failed | 1 skipped\n",
                three, "list-tests", "a\\nb\\nc\\n", "a|b!|c?");
  expect_listed(TEST_PASSED,
                REPORT("b", "FAILED") "test cases: 2 | 1 passed | 1 failed as expected\n", two,
                "names-only", "a\\nb\\n", "a|b");
  expect_listed(TEST_PASSED, "All tests passed (5 assertions in 3 test cases)\n", two, "names-only",
                "a\\nb\\n", "t");
  expect_listed(TEST_PASSED, "All tests passed (5 assertions in 2 test cases)\n", "no mark", "",
                "a\\nb\\n", "t");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(googletest),
                                     cmocka_unit_test(cases_must_account_for_their_test),
                                     cmocka_unit_test(names_are_unique),
                                     cmocka_unit_test(frameworks_for_c), cmocka_unit_test(catch2)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
