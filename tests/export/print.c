/* A program prints as C that makes its calls and asserts its observation. */
#include "engine/export/print/print.h"
#include "tests/engine/recorded_run.h"
#include "tests/engine/unit.h"

struct printing {
  const char *input;
  bool faults, is_cxx, untyped;
  enum refusal_reason refusal;
};

/* Frees the log. `wanted` is not compared if the program is refused. */
static void assert_printed(struct bytes log, struct printing how, const char *wanted) {
  struct lifted_run lifted = lift_log(&log);
  struct call_selection selection = select_calls(&lifted.program, &lifted.observation, 1);
  if (!how.untyped) type_calls(&lifted.program);
  struct bytes input = bytes_copy(how.input, strlen(how.input)), text = {0};
  struct print_request request = {&lifted.program, &lifted.observation, &selection,         &input,
                                  how.faults,      how.is_cxx,          &(struct table){0}, NULL};
  statements_t statements = {0};
  struct refusal refusal = print_program(&request, &statements);
  assert_int_equal(refusal.reason, how.refusal);
  VEC_EACH (statement, &statements)
    bytes_printf(&text, "%s\n", statement->text);
  if (!how.refusal) assert_string_equal(bytes_text(&text), wanted);
  refusal_free(&refusal);
  statements_free(&statements);
  call_selection_free(&selection);
  lifted_run_free(&lifted);
  bytes_free(&input);
  bytes_free(&text);
  bytes_free(&log);
}

#define PARSED "struct doc *result = parse(input, STRICT);\nCHECK(result != NULL);\n"

TEST(results_are_asserted_and_passed_on) {
  assert_printed(log_of_whole_test("a=1"), (struct printing){.input = "a=1"},
                 "char input[] = \"a=1\";\n" PARSED
                 "CHECK(count(result) == -2);\nrelease(result);\n");
}

TEST(the_input_stays_text) {
  const char *input = "\");\n";
  struct bytes log = {0};
  log_parse(&log, input);
  assert_printed(log, (struct printing){.input = input}, "char input[] = \"\\\");\\n\";\n" PARSED);
}

TEST(the_next_case_of_the_test_is_left_out) {
  struct bytes log = {0};
  log_parse(&log, "a");
  log_call(&log, PARSE, 0, 0);
  log_return(&log, RESULT_ZERO, 0);
  assert_printed(log, (struct printing){.input = "a"}, "char input[] = \"a\";\n" PARSED);
}

static struct bytes log_of_one_call(uint32_t result_kind) {
  struct bytes log = {0};
  log_record(&log, TRACED_INPUT, 0, "", 0);
  log_call(&log, PARSE, 0, 7);
  if (result_kind) log_return(&log, result_kind, 0);
  return log;
}

TEST(a_call_that_does_not_return_prints_only_for_a_finding) {
  assert_printed(log_of_one_call(0), (struct printing){"", .faults = true},
                 "parse(NULL, (enum mode)7);\n");
  assert_printed(log_of_one_call(0), (struct printing){"", .refusal = REFUSAL_CALL_DOES_NOT_RETURN},
                 NULL);
}

TEST(a_throw_prints_only_in_cxx) {
  assert_printed(log_of_one_call(RESULT_UNWOUND), (struct printing){"", .is_cxx = true},
                 "CHECK_THROWS(parse(NULL, (enum mode)7));\n");
  assert_printed(log_of_one_call(RESULT_UNWOUND),
                 (struct printing){"", .refusal = REFUSAL_CALL_DOES_NOT_RETURN}, NULL);
}

TEST(a_call_with_no_type_is_refused) {
  assert_printed(log_of_one_call(RESULT_ZERO),
                 (struct printing){"", .untyped = true, .refusal = REFUSAL_NO_DEBUG_INFORMATION},
                 NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(results_are_asserted_and_passed_on),
      cmocka_unit_test(the_input_stays_text),
      cmocka_unit_test(the_next_case_of_the_test_is_left_out),
      cmocka_unit_test(a_call_that_does_not_return_prints_only_for_a_finding),
      cmocka_unit_test(a_throw_prints_only_in_cxx),
      cmocka_unit_test(a_call_with_no_type_is_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
