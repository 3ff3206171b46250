/* How the interpreter reads a sequence, and what it gives to each kind of slot. */
#include "support/bytes.h"
#include "support/rng.h"
#include "tests/engine/unit.h"
#include "tests/sequence/harness.h"

#include <string.h>

#define EXPECT_RESULT(expected, ...)                                                               \
  do {                                                                                             \
    const struct test_run *run = RUN(__VA_ARGS__);                                                 \
    assert_int_equal(run->log.steps[run->log.step_count - 1].end, STEP_RETURNED);                  \
    assert_int_equal(run->log.steps[run->log.step_count - 1].result, expected);                    \
  } while (0)

TEST(numbers_are_padded_or_cut) {
  EXPECT_RESULT(0x0201, CALL(echo, DATA("\1\2")));
  EXPECT_RESULT(0x04030201, CALL(echo, DATA("\1\2\3\4\5")));
}

TEST(a_choice_must_be_declared) {
  EXPECT("..-", CALL(choose, DATA("\5")), CALL(choose, DATA("\xff\xff\xff\xff")),
         CALL(choose, DATA("\xff")));
}

TEST(lengths_are_true) {
  EXPECT_RESULT(2002, CALL(measure, DATA("ab\0cd"), FRESH));
  EXPECT_RESULT(3, CALL(sum, FRESH, DATA("\1\0\2\0\3")));
  EXPECT_RESULT(0, CALL(sum, FRESH, FRESH));
  EXPECT_RESULT(203, CALL(count_texts, DATA("ab\0\0cde")));
  EXPECT_RESULT(258, CALL(fill, DATA("\2\1"), FRESH));
  EXPECT_RESULT(2, CALL(append_far, DATA("ab")));
}

TEST(a_length_that_does_not_fit_its_slot_is_passed_over) {
  char text[257] = "";
  memset(text, 'a', sizeof text - 1);
  EXPECT("-", CALL(measure, DATA(text), FRESH));
}

TEST(files_have_their_content) {
  EXPECT_RESULT('a', CALL(use_stream, DATA("\0ab")));
  EXPECT_RESULT(1, CALL(use_stream, DATA("\1ab")));
  EXPECT_RESULT(0, CALL(read_fails, DATA("\1")));
  EXPECT_RESULT(0x0302, CALL(use_descriptor, DATA("\0\2\3")));
  EXPECT_RESULT(0x0302, CALL(use_path, DATA("\2\3")));
}

TEST(a_stub_hands_back_its_data_once) {
  EXPECT_RESULT(0x0302, CALL(set_reader, DATA("\1\2\3")), CALL(call_reader, DATA("\1")),
                CALL(call_reader, DATA("\10")));
}

TEST(doubtful_arguments_are_noted) {
  const struct test_run *run = RUN(CALL(measure, NOTHING, FRESH), CALL(take_opaque, FRESH),
                                   CALL(take_text, DATA("a")), CALL(echo, NOTHING));
  assert_string_equal(run->summary, "\?\?\?-");
  assert_int_equal(run->log.steps[0].doubts, STEP_PASSES_NULL);
  assert_int_equal(run->log.steps[1].doubts, STEP_PASSES_OPAQUE);
  assert_int_equal(run->log.steps[2].doubts, STEP_TAKES_DATA);
}

TEST(only_data_is_labelled) {
  const struct test_run *run = RUN(CALL(measure, DATA("ab\0c"), DATA("x")), CALL(echo, DATA("z")));
  size_t headers = sizeof(struct step_header) + sizeof(struct argument_header);
  assert_int_equal(run->label_count, 2);
  assert_int_equal(run->labels[0].offset, 1 + headers);
  assert_int_equal(run->labels[0].size, 2);
  assert_int_equal(run->labels[1].size, 1);
}

TEST(a_step_that_fits_no_function_is_passed_over) {
  EXPECT("---.", STEP(FUNCTION_COUNT), STEP(echo), CALL(echo, RESULT(0)), CALL(echo, FRESH));
  assert_string_equal(run_bytes("", 0)->summary, "");
  assert_string_equal(run_bytes("\1\0\0\0\0\1\1\0\0\2\0a", 12)->summary, "");
  assert_string_equal(run_bytes("\1\0\0\0\0\1\1\0\0\1\0a", 12)->summary, ".");
  assert_string_equal(run_bytes("\2\0\0\0\0\1\1\0\0\1\0a", 12)->summary, "");
}

TEST(misuse_of_the_heap_does_not_end_cleanly) {
  EXPECT("!", STEP(free_twice));
  EXPECT("!", STEP(use_after_realloc));
  EXPECT("!", STEP(use_unset));
}

TEST(only_what_the_library_loses_is_a_leak) {
  EXPECT("...", CALL(copy_text, DATA("a")), STEP(node_new), CALL(node_open, FRESH));
  EXPECT(harness_finds_leaks() ? ".L" : ".", STEP(lose));
}

TEST(the_leak_checker_is_spared_if_every_block_is_in_reach) {
  assert_false(RUN(CALL(copy_text, DATA("a")), CALL(node_open, FRESH),
                   CALL(node_grow, OUTPUT(1, 1)), CALL(count_texts, DATA("a\0b")),
                   CALL(use_stream, DATA("\0a")))
                   ->may_leak);
  assert_int_equal(RUN(STEP(lose))->may_leak, harness_finds_leaks());
}

TEST(a_run_ends_when_it_has_too_many_blocks_to_watch) {
  EXPECT("..", CALL(churn, DATA("\0\1")), CALL(churn, DATA("\0\0\1")), CALL(echo, FRESH));
}

/* The harness fails if a run faults anywhere but in a call. */
TEST(any_bytes_are_safe) {
  struct rng rng = {0};
  for (int i = 0; i < 20; i++) {
    uint8_t bytes[512] = {SEQUENCE_FORMAT};
    for (size_t j = 1; j < sizeof bytes; j++)
      bytes[j] = rng_next(&rng) % 4 ? 0 : rng_next(&rng) % (j % 2 ? 3 : free_twice);
    assert_true(run_bytes(bytes, sizeof bytes)->log.step_count <= SEQUENCE_MAX_STEPS);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_are_padded_or_cut),
      cmocka_unit_test(a_choice_must_be_declared),
      cmocka_unit_test(lengths_are_true),
      cmocka_unit_test(a_length_that_does_not_fit_its_slot_is_passed_over),
      cmocka_unit_test(files_have_their_content),
      cmocka_unit_test(a_stub_hands_back_its_data_once),
      cmocka_unit_test(doubtful_arguments_are_noted),
      cmocka_unit_test(only_data_is_labelled),
      cmocka_unit_test(a_step_that_fits_no_function_is_passed_over),
      cmocka_unit_test(misuse_of_the_heap_does_not_end_cleanly),
      cmocka_unit_test(only_what_the_library_loses_is_a_leak),
      cmocka_unit_test(the_leak_checker_is_spared_if_every_block_is_in_reach),
      cmocka_unit_test(a_run_ends_when_it_has_too_many_blocks_to_watch),
      cmocka_unit_test(any_bytes_are_safe),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
