#include "engine/corpus/set_cover.h"
#include "tests/engine/unit.h"

enum { MAX_SETS = 8 };

/* Each site is a letter, and each set of the cover a digit. */
static void expect_cover(const char *const *texts, const char *covered_text, const char *expected) {
  site_list_t sets[MAX_SETS] = {0};
  size_t count = 0;
  for (; texts[count]; count++)
    for (const char *site = texts[count]; *site; site++)
      VEC_PUSH(&sets[count], (uint32_t)*site);
  struct bytes covered = {0}, digits = {0};
  for (const char *site = covered_text; *site; site++) {
    bytes_resize(&covered, (size_t)*site + 1);
    covered.data[(size_t)*site] = true;
  }
  set_cover_t cover = set_cover(sets, count, &covered);
  VEC_EACH (index, &cover)
    bytes_printf(&digits, "%zu", *index);
  assert_string_equal(bytes_text(&digits), expected);
  VEC_FREE(&cover);
  bytes_free(&digits);
  bytes_free(&covered);
  for (size_t i = 0; i < count; i++)
    VEC_FREE(&sets[i]);
}

TEST(a_set_counts_for_what_it_adds_to_those_before_it) {
  expect_cover((const char *[]){"abcx", "abcde", "xy", NULL}, "", "12");
}

TEST(what_is_covered_already_counts_for_nothing) {
  expect_cover((const char *[]){"abc", "abd", "de", "", NULL}, "abc", "2");
  expect_cover((const char *[]){"ab", NULL}, "ab", "");
}

TEST(of_equals_the_earlier_wins) {
  expect_cover((const char *[]){"a", "bc", "bc", "a", NULL}, "", "10");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_set_counts_for_what_it_adds_to_those_before_it),
      cmocka_unit_test(what_is_covered_already_counts_for_nothing),
      cmocka_unit_test(of_equals_the_earlier_wins)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
