/* Each way of owning an object: which steps the interpreter makes, passes over, doubts or drops.
 * harness.h explains the summaries. */
#include "support/rng.h"
#include "tests/engine/unit.h"
#include "tests/sequence/harness.h"

#include <stdlib.h>
#include <string.h>

#define ON(function, step) CALL(function, RESULT(step))
#define ON2(function, first, second) CALL(function, RESULT(first), RESULT(second))
#define BOX(step) OUTPUT(step, 1)
#define NEW_BOX CALL(box_init, FRESH, DATA("\1"))

TEST(a_returned_object_lives_until_it_is_freed) {
  EXPECT("...--", STEP(node_new), ON(node_use, 0), ON(node_free, 0), ON(node_use, 0),
         ON(node_free, 0));
  EXPECT("..-", STEP(node_new), ON(node_burn, 0), ON(node_use, 0));
  EXPECT("..-", CALL(node_open, FRESH), CALL(node_free, OUTPUT(0, 1)),
         CALL(node_use, OUTPUT(0, 1)));
}

TEST(an_object_must_be_there_and_of_the_right_type) {
  EXPECT("..---", STEP(node_new), ON(node_first, 0), ON(node_use, 1), ON(value_use, 0),
         CALL(node_use, FRESH));
}

TEST(a_borrowed_object_is_not_released_and_dies_with_its_owner) {
  EXPECT("..-..-", STEP(node_new), ON(node_grow, 0), ON(node_free, 1), ON(node_use, 1),
         ON(node_free, 0), ON(node_use, 1));
  EXPECT(".-.", STEP(node_static), ON(node_free, 0), ON(node_use, 0));
}

TEST(freeing_a_borrowed_object_is_a_doubt) {
  EXPECT("..?-", STEP(node_new), ON(node_grow, 0), ON(node_burn, 1), ON(node_use, 0));
  EXPECT("..?.-", STEP(node_new), ON(node_grow, 0), ON2(node_remove, 0, 1), ON(node_use, 0),
         ON(node_use, 1));
}

TEST(a_fault_in_removing_what_the_holder_never_had_is_doubted) {
  const struct test_run *run = RUN(STEP(node_new), STEP(node_new), ON2(node_evict, 0, 1));
  assert_string_equal(run->summary, "..!");
  assert_int_equal(run->log.steps[2].doubts, STEP_KEEPS_BORROWED);
}

TEST(a_stored_object_is_taken_over) {
  EXPECT("...-..-", STEP(node_new), STEP(node_new), ON2(node_add, 0, 1), ON(node_free, 1),
         ON(node_use, 1), ON(node_free, 0), ON(node_use, 1));
}

TEST(a_static_object_is_taken_to_keep_what_it_is_given) {
  EXPECT("...-", STEP(node_static), STEP(node_new), ON2(node_add, 0, 1), ON(node_free, 1));
}

TEST(a_detached_object_is_ours) {
  EXPECT("......", STEP(node_new), ON(node_grow, 0), ON(node_detach, 0), ON(node_free, 0),
         ON(node_use, 1), ON(node_free, 2));
}

TEST(an_object_that_is_unlinked_in_silence_is_dead) {
  EXPECT("...-", STEP(node_new), ON(node_grow, 0), ON(node_shelve, 0), ON(node_use, 1));
}

TEST(a_const_result_is_not_changed_and_dies_with_a_change) {
  EXPECT("....-.-.", STEP(node_new), ON(node_grow, 0), ON(node_peek, 0), ON(node_use, 2),
         ON(node_grow, 2), ON(node_grow, 0), ON(node_use, 2), ON(node_use, 1));
}

TEST(owning_itself_or_being_owned_twice_is_dropped) {
  EXPECT(".?D", STEP(node_new), ON2(node_add, 0, 0));
  EXPECT("..?D", STEP(node_new), ON(node_grow, 0), ON2(node_add, 1, 0));
  EXPECT("...?D", STEP(node_new), ON(node_grow, 0), STEP(node_new), ON2(node_add, 2, 1));
}

TEST(a_cycle_of_counted_references_is_noted) {
  const struct test_run *run =
      RUN(STEP(value_new), STEP(value_new), ON2(value_share, 0, 1), ON2(value_share, 1, 0));
  assert_string_equal(run->summary, "...?");
  assert_false(run->log.steps[2].effects & STEP_CLOSES_CYCLE);
  assert_true(run->log.steps[3].effects & STEP_CLOSES_CYCLE);
}

TEST(a_cursor_dies_with_what_it_points_to) {
  EXPECT(".....-..", STEP(node_new), ON(node_grow, 0), ON(cursor_new, 0), ON(cursor_use, 2),
         ON(node_clear, 0), ON(cursor_use, 2), ON(node_use, 0), ON(node_free, 0));
  EXPECT("..-..", STEP(node_new), ON(cursor_new, 0), ON(node_free, 0), ON(cursor_free, 1),
         ON(node_free, 0));
}

TEST(an_alias_is_a_doubt_and_dies_with_its_original) {
  EXPECT(".?.-", STEP(node_new), ON(node_alias, 0), ON(node_free, 0), ON(node_use, 1));
}

TEST(references_are_counted) {
  EXPECT(".....-", STEP(value_new), ON(value_ref, 0), ON(value_unref, 0), ON(value_use, 0),
         ON(value_unref, 1), ON(value_use, 0));
  EXPECT("....-.-.", STEP(value_new), STEP(value_new), ON2(value_share, 0, 1), ON(value_unref, 1),
         ON(value_unref, 1), ON(value_item, 0), ON(value_unref, 5), ON(value_unref, 0));
  EXPECT("......", STEP(value_new), STEP(value_new), ON2(value_share, 0, 1), ON(value_unref, 0),
         ON(value_use, 1), ON(value_unref, 1));
}

TEST(a_reference_can_be_stolen) {
  EXPECT("...-", STEP(value_new), STEP(value_new), ON2(value_steal, 0, 1), ON(value_unref, 1));
  EXPECT(".....-", STEP(value_new), STEP(value_new), ON2(value_share, 0, 1), STEP(value_new),
         ON2(value_refuse, 3, 1), ON(value_unref, 1));
}

TEST(a_borrowed_object_may_be_shared_with_a_count) {
  EXPECT(".......", STEP(value_new), STEP(value_new), ON2(value_steal, 0, 1), STEP(value_new),
         ON2(value_share, 3, 1), ON(value_unref, 0), ON(value_use, 1));
}

TEST(storage_lives_from_its_initialiser_until_it_is_destroyed) {
  EXPECT(".-...-", NEW_BOX, CALL(box_init, BOX(0), DATA("\1")), CALL(box_enlarge, BOX(0)),
         CALL(box_use, BOX(0)), CALL(box_finish, BOX(0)), CALL(box_use, BOX(0)));
}

TEST(storage_that_is_not_initialised_is_no_object) {
  EXPECT(".-", CALL(box_init, FRESH, DATA("\0")), CALL(box_use, BOX(0)));
  EXPECT("?D", CALL(box_use, FRESH));
}

TEST(a_record_is_zeroed) {
  const struct test_run *run = RUN(CALL(error_read, FRESH), CALL(error_read, BOX(0)));
  assert_string_equal(run->summary, "..");
  assert_int_equal(run->log.steps[1].result, 2);
}

TEST(a_stale_pointer_to_what_was_handed_over_does_no_harm) {
  EXPECT("....", NEW_BOX, CALL(box_next, BOX(0), FRESH), CALL(box_finish, OUTPUT(1, 2)),
         CALL(box_use, BOX(0)));
}

TEST(copying_its_pointers_takes_the_content_of_storage) {
  EXPECT("...-.", NEW_BOX, NEW_BOX, CALL(box_emit, BOX(0), BOX(1)), CALL(box_finish, BOX(1)),
         CALL(box_use, BOX(0)));
}

TEST(overwriting_an_object_is_a_doubt) {
  const struct test_run *run = RUN(NEW_BOX, NEW_BOX, CALL(box_next, BOX(0), BOX(1)));
  assert_int_equal(run->log.steps[2].doubts, STEP_OVERWRITES);
}

TEST(using_what_failed_is_a_doubt) {
  EXPECT("..?", NEW_BOX, CALL(box_fail, BOX(0), FRESH), CALL(box_use, OUTPUT(1, 2)));
  EXPECT(".t?", STEP(node_new), ON(node_throw, 0), ON(node_use, 0));
}

TEST(a_pooled_object_dies_with_its_virtual_table) {
  const struct test_run *run =
      RUN(STEP(pool_new), ON(pool_make, 0), ON(shape_size, 1), ON(circle_delete, 1),
          ON(view_new, 1), ON(cursor_use, 4), ON(pool_reset, 0), ON(shape_size, 1),
          ON(cursor_use, 4), ON(pool_delete, 0), ON(pool_make, 0));
  assert_string_equal(run->summary, "...-...--.-");
  assert_int_equal(run->log.steps[2].result, 5);
}

enum { RANDOM_STEPS = 40 };

/* Mostly one of the earlier results of the right type. */
static struct test_argument random_object(struct rng *rng, const struct test_step *steps,
                                          unsigned count, uint16_t type) {
  unsigned step = 0;
  for (int tries = 0; count && tries < 20; tries++) {
    step = rng_next(rng) % count;
    if (fixture_driver.functions[steps[step].function].result_type == type) break;
  }
  return (struct test_argument)RESULT(step);
}

/* These libraries are correct, so any fault or leak is the interpreter's misuse. */
static void try_random_sequences(enum fixture_function first, enum fixture_function last) {
  struct rng rng = {0};
  for (int i = harness_finds_leaks() ? 50 : 500; i > 0; i--) {
    struct test_step steps[RANDOM_STEPS] = {0};
    for (unsigned j = 0; j < RANDOM_STEPS; j++) {
      steps[j].function = j % 5 ? first + rng_next(&rng) % (last - first + 1) : first;
      const struct driver_function *function = &fixture_driver.functions[steps[j].function];
      for (unsigned k = 0; k < function->slot_count; k++)
        steps[j].arguments[k] = random_object(&rng, steps, j, function->slots[k].type);
    }
    const char *summary = run_steps(steps, RANDOM_STEPS)->summary;
    if (strpbrk(summary, "!L") && !strchr(summary, '?')) fail_msg("run %d: %s", i, summary);
  }
}

TEST(random_sequences_fault_only_after_a_doubt) {
  try_random_sequences(node_new, cursor_free);
  try_random_sequences(value_new, value_use);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_returned_object_lives_until_it_is_freed),
      cmocka_unit_test(an_object_must_be_there_and_of_the_right_type),
      cmocka_unit_test(a_borrowed_object_is_not_released_and_dies_with_its_owner),
      cmocka_unit_test(freeing_a_borrowed_object_is_a_doubt),
      cmocka_unit_test(a_fault_in_removing_what_the_holder_never_had_is_doubted),
      cmocka_unit_test(a_stored_object_is_taken_over),
      cmocka_unit_test(a_static_object_is_taken_to_keep_what_it_is_given),
      cmocka_unit_test(a_detached_object_is_ours),
      cmocka_unit_test(an_object_that_is_unlinked_in_silence_is_dead),
      cmocka_unit_test(a_const_result_is_not_changed_and_dies_with_a_change),
      cmocka_unit_test(owning_itself_or_being_owned_twice_is_dropped),
      cmocka_unit_test(a_cycle_of_counted_references_is_noted),
      cmocka_unit_test(a_cursor_dies_with_what_it_points_to),
      cmocka_unit_test(an_alias_is_a_doubt_and_dies_with_its_original),
      cmocka_unit_test(references_are_counted),
      cmocka_unit_test(a_reference_can_be_stolen),
      cmocka_unit_test(a_borrowed_object_may_be_shared_with_a_count),
      cmocka_unit_test(storage_lives_from_its_initialiser_until_it_is_destroyed),
      cmocka_unit_test(storage_that_is_not_initialised_is_no_object),
      cmocka_unit_test(a_record_is_zeroed),
      cmocka_unit_test(a_stale_pointer_to_what_was_handed_over_does_no_harm),
      cmocka_unit_test(copying_its_pointers_takes_the_content_of_storage),
      cmocka_unit_test(overwriting_an_object_is_a_doubt),
      cmocka_unit_test(using_what_failed_is_a_doubt),
      cmocka_unit_test(a_pooled_object_dies_with_its_virtual_table),
      cmocka_unit_test(random_sequences_fault_only_after_a_doubt),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
