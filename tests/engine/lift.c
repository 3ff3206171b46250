/* A recorded run lifts to a typed program and its observation. */
#include "tests/engine/recorded_run.h"
#include "tests/engine/unit.h"

TEST(arguments_get_their_kinds_from_types_and_memory) {
  struct bytes log = log_of_whole_test("a=1");
  struct lifted_run lifted = lift_log(&log);
  bytes_free(&log);
  type_calls(&lifted.program);
  const struct call *calls = lifted.program.calls.items;
  assert_int_equal(lifted.program.call_count, 3);
  assert_int_equal(calls[0].arguments.items[0].kind, VALUE_BYTES);
  assert_int_equal(calls[0].arguments.items[1].kind, VALUE_ENUMERATOR);
  assert_string_equal(calls[0].arguments.items[1].name, "STRICT");
  const struct value *doc = calls[2].arguments.items;
  assert_int_equal(doc->kind, VALUE_RESULT);
  assert_int_equal(doc->object->made_by, 0);
  assert_true(doc->object->freed_by_library);
  lifted_run_free(&lifted);
}

TEST(the_observation_has_each_result_and_the_memory_after_it) {
  struct bytes log = log_of_whole_test("a=1");
  struct lifted_run lifted = lift_log(&log);
  const struct call_result *results = lifted.observation.results.items;
  struct memory *memory = &lifted.program.memory;
  assert_int_equal(results[1].sign, SIGN_NEGATIVE);
  assert_int_equal(results[1].value, -2);
  memory_seek(memory, results[2].after);
  assert_null(memory_bytes(memory, DOC_ADDRESS, 1));
  memory_seek(memory, results[0].after);
  assert_string_equal(memory_bytes(memory, DOC_ADDRESS, sizeof "state"), "state");
  lifted_run_free(&lifted);
  bytes_free(&log);
}

TEST(an_input_that_the_library_opens_belongs_to_the_call_in_progress) {
  struct bytes log = {0};
  log_call(&log, COUNT, 0, 0);
  log_return(&log, RESULT_UNWOUND, 0);
  log_call(&log, COUNT, 0, 0);
  log_record(&log, TRACED_INPUT, 0, "", 0);
  struct lifted_run lifted = lift_log(&log);
  assert_int_equal(lifted.program.input_call, 1);
  assert_int_equal(lifted.observation.results.items[0].end, CALL_UNWOUND);
  assert_int_equal(lifted.observation.results.items[1].end, CALL_UNFINISHED);
  lifted_run_free(&lifted);
  bytes_free(&log);
}

TEST(words_that_do_not_match_the_parameters_are_marked) {
  struct bytes log = log_of_whole_test("a=1");
  struct lifted_run lifted = lift_log(&log);
  struct call *calls = lifted.program.calls.items;
  lift_call_types(&lifted.program, &calls[0], &functions[COUNT]);
  lift_call_types(&lifted.program, &calls[1], &functions[PARSE]);
  lift_call_types(&lifted.program, &calls[2], &functions[RELEASE]);
  assert_true(calls[0].is_incomplete && calls[1].is_incomplete);
  assert_false(calls[2].is_incomplete);
  lifted_run_free(&lifted);
  bytes_free(&log);
}

TEST(a_trace_that_is_cut_anywhere_gives_the_calls_before_the_cut) {
  struct bytes log = log_of_whole_test("a=1");
  size_t calls = 0;
  for (size_t size = 0; size <= log.size; size++) {
    struct bytes cut = bytes_copy(log.data, size);
    struct lifted_run lifted = lift_log(&cut);
    assert_in_range(lifted.program.calls.count, calls, calls + 1);
    calls = lifted.program.calls.count;
    assert_int_equal(lifted.observation.results.count, calls);
    assert_in_range(lifted.program.input_call, 0, calls);
    lifted_run_free(&lifted);
    bytes_free(&cut);
  }
  assert_int_equal(calls, 3);
  bytes_free(&log);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arguments_get_their_kinds_from_types_and_memory),
      cmocka_unit_test(the_observation_has_each_result_and_the_memory_after_it),
      cmocka_unit_test(an_input_that_the_library_opens_belongs_to_the_call_in_progress),
      cmocka_unit_test(words_that_do_not_match_the_parameters_are_marked),
      cmocka_unit_test(a_trace_that_is_cut_anywhere_gives_the_calls_before_the_cut)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
