/* Which paths are test code, and how symtest.ini overrides that. */
#include "roles/layout.h"
#include "roles/overrides.h"
#include "roles/paths.h"
#include "support/files.h"
#include "support/text.h"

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

static char top[32], *root;

/* Makes the files, which have spaces between them, in a new `top` with `root` below it. */
static void make_tree(const char *root_name, const char *files) {
  strcpy(top, "/tmp/roles-[x]-XXXXXX");
  assert_non_null(mkdtemp(top));
  root = path_absolute(top, root_name);
  assert_true(directory_make(root));
  char *list = xstrdup(files);
  for (char *rest = list, *name; (name = strsep(&rest, " "));) {
    char *path = path_absolute(top, name), *directory = path_parent(path);
    assert_true(directory_make(directory) && file_write(path, "", 0));
    free(directory);
    free(path);
  }
  free(list);
}

static void remove_tree(void) {
  assert_true(tree_remove(top));
  free(root);
}

static void paths_in_each_layout(void **state) {
  (void)state;
  static const struct {
    const char *root, *here, *marks, *paths[4]; /* library, test, system and framework headers */
  } layouts[] = {
      {"p/tests",
       "b",
       "",
       {"p/include/a.h", "p/tests/main.h p/tests/src/a.h", "dep/a.h", "p/tests/unity/a.h"}},
      {"p/tests/unit", "b", "", {"p/src/a.h", "p/tests/unit/a.h p/tests/common/a.h", "dep/a.h"}},
      {"p/build/cmake", "b", "", {"p/lib/a.h", "p/tests/fuzzer.h", "dep/a.h p/.venv/a.h"}},
      {"p/a/b/c", "b", "p/.git", {"p/other/a.h p/a/b/c/a.h", "p/t/a.h", "dep/a.h"}},
      /* Whole projects that only have a test's name. */
      {"test", "b", "", {"test/a.h", "test/a_test.h"}},
      {"p/tests", "b", "p/README p/tests/.git", {"p/tests/a.h", NULL, "p/include/a.h"}},
      {"p/tests/x", "b", "p/.git", {"p/tests/x/a.h", "p/tests/x/tests/a.h"}},
      /* Build directories. */
      {"p",
       "p/test-build/sub",
       "p/test-build/.symsan/root",
       {"p/test-build/a.h", "p/test-build/tests/a.h", "p/test-build/_deps/a.h"}},
      {"p", "p/_deps", "p/_deps/meson-private/x", {"p/_deps/a.h"}},
      {"p",
       "t/gtest",
       "t/gtest/.symsan/root",
       {"t/gtest/a.h", "t/gtest/t/a.h", "t/gtest/z-prefix/a.h"}},
      {"p/tests", "p/tests/b", "p/README p/tests/b/.symsan/root", {"p/tests/b/lexer.h"}},
      {"p", "p/t", "p/t/.symsan/root p/t/.symsan/among-sources", {"p/a.h", "p/t/a.h"}},
  };
  static const enum role roles[] = {ROLE_LIBRARY, ROLE_TEST, ROLE_SYSTEM, ROLE_FRAMEWORK};
  for (size_t i = 0; i < COUNT_OF(layouts); i++) {
    strings_t paths[COUNT_OF(roles)] = {0};
    struct bytes files = {0};
    bytes_printf(&files, "%s", text_or(layouts[i].marks, "notes"));
    for (size_t r = 0; r < COUNT_OF(roles); r++)
      for (const char *at = text_or(layouts[i].paths[r], ""); *at; at += strspn(at, " ")) {
        int size = (int)strcspn(at, " ");
        strings_addf(&paths[r], "%.*s", size, at);
        bytes_printf(&files, " %.*s", size, at);
        at += size;
      }
    make_tree(layouts[i].root, bytes_text(&files));
    char *here = path_absolute(top, layouts[i].here);
    struct layout layout = layout_find(root, here);
    for (size_t r = 0; r < COUNT_OF(roles); r++) {
      VEC_EACH (name, &paths[r]) {
        char *path = path_absolute(top, *name);
        if (layout_role(&layout, path, false) != roles[r])
          fail_msg("%s has the wrong role in layout %zu", *name, i);
        free(path);
      }
      strings_free(&paths[r]);
    }
    layout_free(&layout);
    free(here);
    bytes_free(&files);
    remove_tree();
  }
}

/* ROLE_SYSTEM stands for no match. */
static enum role overridden(const struct overrides *overrides, const char *path, const char *name) {
  enum role role = ROLE_SYSTEM;
  char *absolute = path_absolute(root, path);
  overrides_match(overrides, absolute, name, name, &role);
  free(absolute);
  return role;
}

static void overrides_as_people_save_them(void **state) {
  (void)state;
  static const char text[] =
      "\xef\xbb\xbf[Any]\r\nTest_Code = ./demo/, \"my checks/*.c\" self_*\r\n"
      "  more.c # and no more\r\nLIBRARY-CODE=demo/real.c ../inc*/\r\n";
  make_tree("tests", "README");
  char *path = path_absolute(root, "symtest.ini");
  assert_true(file_write(path, text, strlen(text)));
  struct overrides *overrides = overrides_read(root);

  assert_int_equal(overridden(overrides, "demo/deep/a.c", "f"), ROLE_TEST);
  assert_int_equal(overridden(overrides, "my checks/a.c", "f"), ROLE_TEST);
  assert_int_equal(overridden(overrides, "src/more.c", "f"), ROLE_TEST);
  assert_int_equal(overridden(overrides, "demo/real.c", "f"), ROLE_LIBRARY);
  assert_int_equal(overridden(overrides, "demo/real.c", "self_check"), ROLE_TEST);
  assert_int_equal(overridden(overrides, "demos/a.c", "more"), ROLE_SYSTEM);
  assert_int_equal(overridden(overrides, "../include/a.h", "f"), ROLE_LIBRARY);
  assert_int_equal(overridden(overrides, "../demo/a.c", "f"), ROLE_SYSTEM);
  overrides_destroy(overrides);
  remove_tree();
  free(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(paths_in_the_project), cmocka_unit_test(paths_outside_it),
      cmocka_unit_test(paths_in_each_layout), cmocka_unit_test(overrides_as_people_save_them)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
