/* Which paths are test code, and how symtest.ini overrides that. */
#include "pass/roles/overrides.h"
#include "pass/roles/paths.h"
#include "support/files.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static void expect_role(enum role role, const char *paths) {
  char *list = xstrdup(paths);
  for (char *rest = list, *path; (path = strsep(&rest, " "));)
    if (role_inside_project(path) != role) fail_msg("%s has the wrong role", path);
  free(list);
}

static void paths_in_the_project(void **state) {
  (void)state;
  expect_role(ROLE_TEST, "test.c tests/util.c src/Tests/a.cpp api_test/main.c xmltest.cpp t/one.c "
                         "src/parser_test.cc src/test-io.c ParserTest.cpp testsuite/driver.c "
                         "unit-tests/a.c runtests.c lib/json_unittest.cc test2.c");
  expect_role(ROLE_LIBRARY, "src/parser.c latest.c src/attestation.c contest/score.c main.c "
                            "src/check.c format_spec.c third_party/miniz.c shortest_path.c");
  expect_role(ROLE_FRAMEWORK, "tests/unity/src/unity.c vendor/doctest.h greatest.h CuTest.c "
                              "build/_deps/googletest-src/src/x.cc third_party/catch.hpp");
  expect_role(ROLE_SYSTEM, "build/_deps/fmt-src/src/format.cc");
}

static void paths_outside_it(void **state) {
  (void)state;
  assert_int_equal(role_outside_project("/usr/include/stb/stb_image.h", false), ROLE_SYSTEM);
  assert_int_equal(role_outside_project("/usr/include/stb/stb_image.h", true), ROLE_LIBRARY);
  assert_int_equal(role_outside_project("/usr/include/doctest/doctest.h", true), ROLE_FRAMEWORK);
  assert_int_equal(role_outside_project("/tests/build/lexer.c", true), ROLE_LIBRARY);
  assert_int_equal(role_outside_project("/build/test_runner.c", true), ROLE_TEST);
  assert_int_equal(role_outside_project("/build/_deps/z-src/inflate.c", true), ROLE_SYSTEM);
}

/* ROLE_SYSTEM stands for no match. */
static enum role overridden(const struct overrides *overrides, const char *path, const char *name) {
  enum role role = ROLE_SYSTEM;
  overrides_match(overrides, path, name, name, &role);
  return role;
}

static void overrides_as_people_save_them(void **state) {
  (void)state;
  static const char text[] =
      "\xef\xbb\xbf[Any]\r\nTest_Code = ./demo/, \"my checks/*.c\" self_*\r\n"
      "  more.c # and no more\r\nLIBRARY-CODE=demo/real.c\r\n";
  char root[] = "roles-XXXXXX";
  assert_non_null(mkdtemp(root));
  char *path = path_absolute(root, "symtest.ini");
  assert_true(file_write(path, text, strlen(text)));
  struct overrides *overrides = overrides_read(root);
  assert_true(tree_remove(root));

  assert_int_equal(overridden(overrides, "demo/deep/a.c", "f"), ROLE_TEST);
  assert_int_equal(overridden(overrides, "my checks/a.c", "f"), ROLE_TEST);
  assert_int_equal(overridden(overrides, "src/more.c", "f"), ROLE_TEST);
  assert_int_equal(overridden(overrides, "demo/real.c", "f"), ROLE_LIBRARY);
  assert_int_equal(overridden(overrides, "demo/real.c", "self_check"), ROLE_TEST);
  assert_int_equal(overridden(overrides, "demos/a.c", "more"), ROLE_SYSTEM);
  overrides_destroy(overrides);
  free(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(paths_in_the_project),
                                     cmocka_unit_test(paths_outside_it),
                                     cmocka_unit_test(overrides_as_people_save_them)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
