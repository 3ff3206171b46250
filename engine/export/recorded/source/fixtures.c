#include "engine/export/recorded/source/fixtures.h"

#include "engine/export/recorded/source/habits.h"

#include <string.h>

static const char with_fixture[] = "TEST_F TEST_CASE_METHOD SCENARIO_METHOD TEST_CASE_FIXTURE "
                                   "DOCTEST_TEST_CASE_FIXTURE CATCH_TEST_CASE_METHOD";

/* The macros and functions that give a test its set-up, and which of their arguments are what. */
static const struct registration {
  const char *name;
  int test, setup, teardown; /* -1 for none; with no test, it is for a group of them */
} registrations[] = {
    {"cmocka_unit_test_setup_teardown", 0, 1, 2}, {"cmocka_unit_test_setup", 0, 1, -1},
    {"cmocka_unit_test_teardown", 0, -1, 1},      {"tcase_add_checked_fixture", -1, 1, 2},
    {"tcase_add_unchecked_fixture", -1, 1, 2},    {"cmocka_run_group_tests", -1, 1, 2},
    {"cmocka_run_group_tests_name", -1, 2, 3},
};

/* Null if there is no such argument, or it is null. */
static char *argument_text(const lexemes_t *lexemes, uint32_t name, int index) {
  spans_t parts = lexemes_split(lexemes, name + 1);
  struct bytes text = {0};
  if ((size_t)index < parts.count && !lexeme_is_among(lexemes, parts.items[index].from, "NULL 0"))
    lexemes_append(&text, lexemes, parts.items[index]);
  VEC_FREE(&parts);
  return (char *)text.data;
}

/* Check defines a test's function with "_fn" after its name. */
static bool names_test(const char *word, const struct source_excerpt *test) {
  size_t length = strlen(word);
  return length && strncmp(word, test->name, length) == 0 &&
         (!test->name[length] || strcmp(test->name + length, "_fn") == 0);
}

/* Check adds a test to the case that has the fixture; cmocka runs the last array before the call.
 */
static bool is_in_group(const lexemes_t *lexemes, uint32_t at, const struct source_excerpt *test) {
  bool is_check = *lexeme_text(lexemes, at) == 't';
  const char *group = lexeme_text(lexemes, at + 2);
  for (uint32_t i = is_check ? lexemes->count : at; i-- > 4;) {
    if (!is_check && source_lexeme_is(lexemes, i, "CMUnitTest")) return false;
    if (i >= test->span.to && names_test(lexeme_text(lexemes, i), test) &&
        (!is_check || source_lexeme_is(lexemes, i - 2, group)))
      return true;
  }
  return false;
}

static void find_functions(const lexemes_t *lexemes, const struct source_excerpt *test,
                           struct draft *draft) {
  for (size_t i = 0; i < COUNT_OF(registrations); i++)
    for (uint32_t at = 0; at < lexemes->count && !draft->setup && !draft->teardown; at++) {
      const struct registration *row = &registrations[i];
      if (!source_lexeme_is(lexemes, at, row->name) ||
          !(row->test < 0 ? is_in_group(lexemes, at, test)
                          : names_test(lexeme_text(lexemes, at + 2), test)))
        continue;
      draft->setup = argument_text(lexemes, at, row->setup);
      draft->teardown = argument_text(lexemes, at, row->teardown);
    }
}

void fixture_describe(struct syntax *syntax, const struct source_excerpt *test,
                      struct draft *draft) {
  const lexemes_t *lexemes = test->lexemes;
  if (lexeme_is_among(lexemes, test->span.from, with_fixture))
    draft->fixture = argument_text(lexemes, test->span.from, 0);
  else if (source_lexeme_is(lexemes, test->span.from, "TEST") &&
           strcmp(test->name, "TestBody") == 0)
    draft->suite = argument_text(lexemes, test->span.from, 0);
  else
    find_functions(lexemes, test, draft);
  const char *const names[] = {draft->fixture, draft->setup, draft->teardown};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (names[i]) habits_require(syntax, names[i], draft);
  VEC_EACH (using, syntax_usings(syntax))
    draft_add_definition(draft, *using);
  if (!*test->scope) return;
  char *using = xformat("using namespace %s;", test->scope);
  draft_add_definition(draft, using);
  free(using);
}
