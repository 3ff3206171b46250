/* Which of today's inputs a stored case belongs to. */
#include "engine/corpus/matching.h"
#include "engine/execute/input_kinds.h"
#include "support/hash.h"
#include "tests/engine/unit.h"

#include <string.h>

struct described {
  const char *kind, *test, *origin, *content;
  uint64_t key;
};

struct described_input {
  struct invocation invocation;
  struct input input;
};

static void describe(struct described_input *made, struct described what) {
  made->invocation = (struct invocation){.test = (char *)what.test};
  made->input = (struct input){&made->invocation,
                               input_kind_named(what.kind),
                               what.key,
                               hash_text(what.test, what.key),
                               .origin = (char *)what.origin,
                               .original = {(uint8_t *)what.content, strlen(what.content), 0}};
}

static enum likeness likeness(struct described then, struct described now) {
  struct described_input old, new;
  describe(&old, then);
  describe(&new, now);
  cases_t cases = {0};
  VEC_PUSH(&cases, case_of_input(&old.input));
  struct inventory inventory = {.items = {&(struct inventory_item){.input = &new.input}, 1, 0}};
  matched_cases_t matches = match_cases(&cases, &inventory);
  struct matched_case matched = matches.items[0];
  assert_int_equal(matched.item != NULL, matched.likeness >= LIKENESS_OTHER_TEST);
  VEC_FREE(&matches);
  cases_free(&cases);
  return matched.likeness;
}

#define assert_likeness(then, wanted, ...)                                                         \
  assert_int_equal(likeness(then, (struct described){__VA_ARGS__}), LIKENESS_##wanted)

TEST(a_literal_is_known_by_its_key_and_guessed_by_its_text_or_line) {
  struct described then = {"literal", "a", "t.c:3", "hello", 7};
  assert_likeness(then, SAME_ID, "literal", "a", "t.c:9", "hello", 7);
  assert_likeness(then, OTHER_TEST, "literal", "b", "t.c:9", "hello", 7);
  assert_likeness(then, SAME_CONTENT, "literal", "b", "t.c:9", "hello", 8);
  assert_likeness(then, SAME_ORIGIN, "literal", "a", "t.c:3", "howdy", 8);
  assert_likeness(then, NONE, "literal", "a", "u.c:3", "hello", 8);
  assert_likeness(then, NONE, "constant", "a", "t.c:3", "howdy", 8);
}

TEST(a_file_is_known_by_its_content_or_its_name) {
  struct described then = {"file", "a", "data", "hello", 7};
  assert_likeness(then, SAME_ID, "file", "a", "moved", "hello", 7);
  assert_likeness(then, EDITED, "file", "a", "data", "howdy", 8);
  assert_likeness(then, OTHER_TEST, "file", "b", "data", "hello", 7);
  assert_likeness(then, SAME_ORIGIN, "file", "b", "data", "howdy", 8);
  assert_likeness(then, NONE, "file", "a", "other", "howdy", 8);
}

TEST(a_test_that_was_not_looked_into_stands_for_its_own_inputs_only) {
  struct described then = {"literal", "a", "t.c:3", "hello", 7};
  assert_likeness(then, TEST_UNSEEN, "file", "a", "program", "", 0);
  assert_likeness(then, NONE, "file", "b", "program", "", 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_literal_is_known_by_its_key_and_guessed_by_its_text_or_line),
      cmocka_unit_test(a_file_is_known_by_its_content_or_its_name),
      cmocka_unit_test(a_test_that_was_not_looked_into_stands_for_its_own_inputs_only)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
