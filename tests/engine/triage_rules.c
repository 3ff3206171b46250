/* Each rule of triage, with the evidence that makes it apply and the nearest that does not. */
#include "engine/execute/input_kinds.h"
#include "engine/triage/rules.h"
#include "tests/engine/unit.h"

enum { PARSE_SITE = 11, GET_SITE = 22, INPUT_ADDRESS = 0x10000 };

/* A test that calls parse("abc") and then get(). The candidate "xyz" faults in parse(). */
struct scene {
  struct input input;
  struct bytes candidate;
  struct call calls[2];
  uint64_t input_address;
  struct program program;
  struct observation observation;
  struct sanitizer_report report;
  struct evidence evidence;
};

static void set_up(struct scene *scene, enum fault_class fault_class) {
  *scene =
      (struct scene){.input = {.kind = input_kind_named("literal"),
                               .original = {(uint8_t *)"abc", 3, 0},
                               .format = {.element_size = 1}},
                     .candidate = {(uint8_t *)"xyz", 3, 0},
                     .calls = {{.site = PARSE_SITE}, {.site = GET_SITE}},
                     .input_address = INPUT_ADDRESS,
                     .program = {.calls = {scene->calls, 1, 0}, .call_count = 1},
                     .observation = {.input_addresses = {&scene->input_address, 1, 0}},
                     .evidence = {&scene->input, &scene->candidate, 1, PARSE_SITE, &scene->program,
                                  &scene->observation, fault_class, .report = &scene->report}};
}

static void set_up_later_call(struct scene *scene, enum fault_class fault_class) {
  set_up(scene, fault_class);
  scene->program.calls.count = scene->program.call_count = 2;
}

static void set_up_overrun(struct scene *scene, uint64_t start, uint64_t size) {
  set_up(scene, FAULT_CLASS_OVERRUN);
  scene->evidence.object_is_tests = true;
  scene->report.object_start = start;
  scene->report.object_end = start + size;
}

#define assert_doubt(scene, doubt) assert_int_equal(rules_doubt(&(scene).evidence), doubt)

TEST(a_fault_in_the_call_that_reads_the_input_is_confirmed) {
  struct scene scene;
  for (int fault_class = 0; fault_class <= FAULT_CLASS_MEMORY_LIMIT; fault_class++) {
    set_up(&scene, fault_class);
    assert_doubt(scene, DOUBT_NONE);
  }
}

TEST(a_changed_number_may_break_a_precondition) {
  struct scene scene;
  set_up(&scene, FAULT_CLASS_LEAK);
  scene.input.kind = input_kind_named("constant");
  assert_doubt(scene, DOUBT_CHANGED_NUMBER);
  scene.candidate = scene.input.original;
  assert_doubt(scene, DOUBT_NONE);
}

TEST(only_a_changed_number_makes_an_invalid_enum_a_misuse) {
  struct scene scene;
  set_up_later_call(&scene, FAULT_CLASS_INVALID_ENUM);
  assert_doubt(scene, DOUBT_NONE);
  scene.input.kind = input_kind_named("constant");
  assert_doubt(scene, DOUBT_MISUSE_ENUMERATOR);
}

TEST(a_test_that_went_wrong_excuses_all_but_a_leak) {
  struct scene scene;
  set_up_later_call(&scene, FAULT_CLASS_SIGNAL);
  assert_doubt(scene, DOUBT_NONE);
  scene.observation.went_wrong = 1;
  assert_doubt(scene, DOUBT_TEST_WENT_WRONG);
  scene.evidence.fault_class = FAULT_CLASS_LEAK;
  assert_doubt(scene, DOUBT_NONE);
}

TEST(an_overrun_of_the_tests_object_is_doubted_unless_that_is_the_input) {
  struct scene scene;
  set_up_overrun(&scene, INPUT_ADDRESS + 64, 4);
  assert_doubt(scene, DOUBT_TESTS_OBJECT);
  scene.evidence.object_is_tests = false;
  assert_doubt(scene, DOUBT_NONE);
  set_up_overrun(&scene, INPUT_ADDRESS, 4);
  assert_doubt(scene, DOUBT_NONE);
  set_up_overrun(&scene, INPUT_ADDRESS - 4, 4);
  assert_doubt(scene, DOUBT_TESTS_OBJECT);
}

TEST(spare_room_after_a_literal_may_be_read_but_not_overfilled) {
  struct scene scene;
  set_up_overrun(&scene, INPUT_ADDRESS, 64);
  assert_doubt(scene, DOUBT_NONE);
  scene.report.is_write = true;
  assert_doubt(scene, DOUBT_TESTS_OBJECT);
}

TEST(a_later_call_may_refuse_what_it_is_given) {
  struct scene scene;
  set_up_later_call(&scene, FAULT_CLASS_ASSERTION);
  assert_doubt(scene, DOUBT_LATER_CALL_REFUSED);
  scene.calls[1].site = PARSE_SITE; /* the test feeds the input piece by piece */
  assert_doubt(scene, DOUBT_NONE);
}

TEST(a_disabled_assertion_excuses_only_a_read) {
  struct scene scene;
  set_up_later_call(&scene, FAULT_CLASS_SIGNAL);
  scene.evidence.passed_disabled_assertion = true;
  assert_doubt(scene, DOUBT_ASSERTION_DISABLED);
  scene.report.is_write = true;
  assert_doubt(scene, DOUBT_NONE);
}

TEST(a_constant_index_counts_only_in_a_later_call) {
  struct scene scene;
  set_up_later_call(&scene, FAULT_CLASS_HEAP_OVERRUN);
  scene.program.ends_with_index = true;
  assert_doubt(scene, DOUBT_CONSTANT_INDEX);
  scene.program.call_count = 1;
  assert_doubt(scene, DOUBT_NONE);
}

TEST(a_null_that_is_passed_on_explains_only_a_fault_near_null) {
  struct scene scene;
  set_up_later_call(&scene, FAULT_CLASS_SIGNAL);
  scene.observation.went_wrong = 1;
  scene.program.ends_with_null = true;
  scene.report.address = 24;
  assert_doubt(scene, DOUBT_MISUSE_NULL);
  scene.report.address = UINT64_C(1) << 40;
  assert_doubt(scene, DOUBT_TEST_WENT_WRONG);
}

TEST(only_an_assertion_at_the_top_of_a_later_call_is_a_precondition) {
  struct scene scene;
  set_up_later_call(&scene, FAULT_CLASS_ASSERTION);
  scene.evidence.at_precondition = true;
  assert_doubt(scene, DOUBT_MISUSE_ACCESSOR);
  scene.evidence.in_standard_library = true;
  assert_doubt(scene, DOUBT_NONE);
  set_up(&scene, FAULT_CLASS_ASSERTION);
  scene.evidence.at_precondition = true;
  assert_doubt(scene, DOUBT_NONE);
}

TEST(a_buffer_is_the_tests_affair_unless_the_library_has_its_size) {
  enum { BUFFER = 2 * INPUT_ADDRESS };
  struct scene scene;
  struct value arguments[] = {{.words = {BUFFER}}, {.words = {7}}};
  set_up_overrun(&scene, BUFFER, 40);
  scene.calls[0].arguments.items = arguments;
  scene.calls[0].arguments.count = 2;
  assert_doubt(scene, DOUBT_TESTS_OBJECT); /* it is a struct */
  scene.evidence.buffers = 1;
  assert_doubt(scene, DOUBT_MISUSE_BUFFER);
  static const uint64_t sizes[] = {40, 39, 10, BUFFER + 40};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    arguments[1].words[0] = sizes[i];
    assert_doubt(scene, DOUBT_TESTS_OBJECT);
  }
}

TEST(an_overflow_is_doubted_if_it_needs_huge_numbers_from_the_test) {
  struct scene scene;
  int32_t original[] = {500, -900}, candidate[] = {3, -(1 << 30)};
  set_up(&scene, FAULT_CLASS_ARITHMETIC);
  scene.input.original = (struct bytes){(uint8_t *)original, sizeof original, 0};
  scene.candidate = (struct bytes){(uint8_t *)candidate, sizeof candidate, 0};
  assert_doubt(scene, DOUBT_NONE); /* as bytes, they are data */
  scene.input.format.element_size = sizeof *original;
  assert_doubt(scene, DOUBT_HUGE_NUMBERS);
  scene.evidence.fault_class = FAULT_CLASS_HEAP_OVERRUN;
  assert_doubt(scene, DOUBT_NONE);
  scene.evidence.fault_class = FAULT_CLASS_ARITHMETIC;
  scene.input.format.is_terminated = true;
  assert_doubt(scene, DOUBT_HUGE_NUMBERS);
  original[0] = 'o', original[1] = 'k';
  assert_doubt(scene, DOUBT_NONE);
  scene.input.format.is_terminated = false;
  candidate[1] = -50000;
  assert_doubt(scene, DOUBT_NONE);
}

TEST(a_small_number_that_hangs_is_no_misuse) {
  struct scene scene;
  int32_t original = 4, candidate = 1 << 30;
  set_up(&scene, FAULT_CLASS_HANG);
  scene.input = (struct input){.kind = input_kind_named("constant"),
                               .original = {(uint8_t *)&original, sizeof original, 0},
                               .format = {.element_size = sizeof original}};
  scene.candidate = (struct bytes){(uint8_t *)&candidate, sizeof candidate, 0};
  assert_doubt(scene, DOUBT_MISUSE_SIZE);
  candidate = 0;
  assert_doubt(scene, DOUBT_CHANGED_NUMBER);
}

TEST(only_an_exception_from_a_call_is_dismissed) {
  struct scene scene;
  set_up(&scene, FAULT_CLASS_UNCAUGHT);
  assert_true(rules_dismiss(&scene.evidence));
  scene.program.call_count = 0;
  assert_false(rules_dismiss(&scene.evidence));
  set_up(&scene, FAULT_CLASS_ABORT);
  assert_false(rules_dismiss(&scene.evidence));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_fault_in_the_call_that_reads_the_input_is_confirmed),
      cmocka_unit_test(a_changed_number_may_break_a_precondition),
      cmocka_unit_test(only_a_changed_number_makes_an_invalid_enum_a_misuse),
      cmocka_unit_test(a_test_that_went_wrong_excuses_all_but_a_leak),
      cmocka_unit_test(an_overrun_of_the_tests_object_is_doubted_unless_that_is_the_input),
      cmocka_unit_test(spare_room_after_a_literal_may_be_read_but_not_overfilled),
      cmocka_unit_test(a_later_call_may_refuse_what_it_is_given),
      cmocka_unit_test(a_disabled_assertion_excuses_only_a_read),
      cmocka_unit_test(a_constant_index_counts_only_in_a_later_call),
      cmocka_unit_test(a_null_that_is_passed_on_explains_only_a_fault_near_null),
      cmocka_unit_test(only_an_assertion_at_the_top_of_a_later_call_is_a_precondition),
      cmocka_unit_test(a_buffer_is_the_tests_affair_unless_the_library_has_its_size),
      cmocka_unit_test(an_overflow_is_doubted_if_it_needs_huge_numbers_from_the_test),
      cmocka_unit_test(a_small_number_that_hangs_is_no_misuse),
      cmocka_unit_test(only_an_exception_from_a_call_is_dismissed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
