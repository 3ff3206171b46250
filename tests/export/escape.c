/* The spelling of users' bytes, and the directives taken from a test's source. */
#include "engine/export/escape.h"
#include "engine/export/render/includes.h"
#include "support/c_string.h"
#include "support/process.h"

#include <setjmp.h>

#include <cmocka.h>

static void expect_text(char *actual, const char *expected) {
  assert_string_equal(actual, expected);
  free(actual);
}

static void strings_have_no_ambiguous_escape(void **state) {
  (void)state;
  expect_text(c_string_of("\0001\"\\\n\xff", 6), "\"\\0001\\\"\\\\\\n\\377\"");
  expect_text(c_string_of("?\?/", 3), "\"?\\?/\"");
}

static void comments_and_names_cannot_be_left(void **state) {
  (void)state;
  expect_text(escape_comment("a*/\nb\\"), "a_/_b_");
  expect_text(escape_identifier("9 $(a);b"), "test_9_a_b");
  expect_text(escape_path("/top", "/top/src/a.c"), "src/a.c");
  expect_text(escape_path("/top", "/home/me/build/a.c"), "a.c");
  assert_true(escape_is_plain("my tests/a-b.c"));
  assert_false(escape_is_plain("$(shell x)"));
}

static void the_shell_gives_back_every_byte(void **state) {
  (void)state;
  char all[256] = {0};
  for (int i = 1; i < 256; i++)
    all[i - 1] = (char)i;
  char *word = escape_shell_word(all), *script = xformat("printf %%s %s", word);
  struct bytes output = {0};
  assert_int_equal(
      process_run(&(struct command){(char *[]){"sh", "-c", script, NULL}, .output = &output}), 0);
  assert_string_equal(bytes_text(&output), all);
  bytes_free(&output);
  free(script);
  free(word);
}

static void a_preamble_ends_with_the_last_include(void **state) {
  (void)state;
  expect_text(includes_of("/*\n#include <no.h>\n*/\n#define A \"/*\" // why\nint x;\n"
                          "#if A\n  #include <yes.h>\n#endif\n#define LATER\n"),
              "#define A \"/*\"\n#if A\n#include <yes.h>\n#endif\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(strings_have_no_ambiguous_escape),
                                     cmocka_unit_test(comments_and_names_cannot_be_left),
                                     cmocka_unit_test(the_shell_gives_back_every_byte),
                                     cmocka_unit_test(a_preamble_ends_with_the_last_include)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
