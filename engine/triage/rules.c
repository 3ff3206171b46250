#include "engine/triage/rules.h"

static bool is_write(const struct evidence *evidence) {
  return evidence->report && evidence->report->is_write;
}

/* Whether the fault is in a call after the one that read the input. A test that feeds the input
 * piece by piece reads it anew with each call from the same place, so those do not count. */
static bool is_in_later_call(const struct evidence *evidence) {
  const struct program *program = evidence->program;
  const struct call *last = program_call(program, program->call_count);
  return evidence->reader_number && program->call_count > evidence->reader_number &&
         (!last || last->site != evidence->reader_site);
}

/* With `char text[64] = "abc"`, the spare room is for output, and was made to fit the original's.
 */
static bool overfills_spare_room(const struct evidence *evidence) {
  const struct input *input = evidence->input;
  uint64_t size = evidence->report->object_end - evidence->report->object_start;
  return input->kind->in_source && is_write(evidence) &&
         (input->format.storage_size ||
          size > evidence->candidate->size + input->format.element_size);
}

/* An empty input's address is the end of its block. */
static bool object_holds_input(const struct evidence *evidence) {
  uint64_t start = evidence->report->object_start, end = evidence->report->object_end;
  VEC_EACH (address, &evidence->observation->input_addresses)
    if (*address >= start && (*address < end || (*address == end && end - start <= 1))) return true;
  return false;
}

static bool number_was_changed(const struct evidence *evidence) {
  return evidence->input->kind->is_number;
}

static bool test_went_wrong(const struct evidence *evidence) {
  return evidence->observation->went_wrong;
}

/* To run past the end of the input itself is the library's fault, wherever the input lies. */
static bool overruns_tests_object(const struct evidence *evidence) {
  bool overruns = evidence->fault_class == FAULT_CLASS_HEAP_OVERRUN ||
                  evidence->fault_class == FAULT_CLASS_OVERRUN;
  return overruns && evidence->object_is_tests &&
         (overfills_spare_room(evidence) || !object_holds_input(evidence));
}

/* Such as as_string(value), which asserts that the parsed value is still a string. */
static bool refuses_later_call(const struct evidence *evidence) {
  enum fault_class fault = evidence->fault_class;
  return is_in_later_call(evidence) &&
         (fault == FAULT_CLASS_ABORT || fault == FAULT_CLASS_ASSERTION ||
          fault == FAULT_CLASS_ILLEGAL || fault == FAULT_CLASS_BREAKPOINT);
}

/* The same accessor in a release build reads what is not there. */
static bool would_refuse_later_call(const struct evidence *evidence) {
  return is_in_later_call(evidence) && evidence->passed_disabled_assertion && !is_write(evidence);
}

/* Such as get(list, 2), on a list that is now shorter. */
static bool has_constant_index(const struct evidence *evidence) {
  return is_in_later_call(evidence) && evidence->program->ends_with_index;
}

/* The first that applies gives the doubt. */
static const struct {
  bool (*applies)(const struct evidence *evidence);
  enum doubt doubt;
  bool covers_leaks;
} rules[] = {
    {number_was_changed, DOUBT_CHANGED_NUMBER, true},
    {test_went_wrong, DOUBT_TEST_WENT_WRONG, false},
    {overruns_tests_object, DOUBT_TESTS_OBJECT, false},
    {refuses_later_call, DOUBT_LATER_CALL_REFUSED, false},
    {would_refuse_later_call, DOUBT_ASSERTION_DISABLED, false},
    {has_constant_index, DOUBT_CONSTANT_INDEX, false},
};

enum doubt rules_doubt(const struct evidence *evidence) {
  if (bytes_equal(evidence->candidate, &evidence->input->original)) return DOUBT_NONE;
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if ((rules[i].covers_leaks || evidence->fault_class != FAULT_CLASS_LEAK) &&
        rules[i].applies(evidence))
      return rules[i].doubt;
  return DOUBT_NONE;
}

/* A library may throw at bad input. It is the test that did not catch the exception. */
bool rules_dismiss(const struct evidence *evidence) {
  return evidence->fault_class == FAULT_CLASS_UNCAUGHT && evidence->program->call_count;
}
