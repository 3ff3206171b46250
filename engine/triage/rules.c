#include "engine/triage/rules.h"
#include "support/tuning.h"

#include <string.h>
#include <sys/param.h>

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

/* UBSan tells of it too, also where the value is loaded many calls later. */
static bool passes_undeclared_enumerator(const struct evidence *evidence) {
  return evidence->undeclared_enumerator ||
         (number_was_changed(evidence) && evidence->fault_class == FAULT_CLASS_INVALID_ENUM);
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

static bool is_refusal(const struct evidence *evidence) {
  enum fault_class fault = evidence->fault_class;
  return fault == FAULT_CLASS_ABORT || fault == FAULT_CLASS_ASSERTION ||
         fault == FAULT_CLASS_ILLEGAL || fault == FAULT_CLASS_BREAKPOINT;
}

/* Such as as_string(value), which asserts that the parsed value is still a string. */
static bool refuses_later_call(const struct evidence *evidence) {
  return is_in_later_call(evidence) && is_refusal(evidence) && !evidence->in_standard_library;
}

/* The same accessor in a release build reads what is not there. */
static bool would_refuse_later_call(const struct evidence *evidence) {
  return is_in_later_call(evidence) && evidence->passed_disabled_assertion && !is_write(evidence);
}

/* Such as get(list, 2), on a list that is now shorter. */
static bool has_constant_index(const struct evidence *evidence) {
  return is_in_later_call(evidence) && evidence->program->ends_with_index;
}

static bool aborts_deliberately(const struct evidence *evidence) {
  return evidence->fault_class == FAULT_CLASS_ABORT && evidence->said_why;
}

static uint64_t magnitude_at(const struct bytes *numbers, size_t at, size_t size) {
  uint64_t number = 0, sign = UINT64_C(1) << (8 * size - 1);
  memcpy(&number, numbers->data + at, size);
  return number & sign ? 2 * sign - number : number;
}

static uint64_t largest_magnitude(const struct bytes *numbers, size_t size) {
  uint64_t largest = 0;
  for (size_t at = 0; at + size <= numbers->size; at += size)
    largest = MAX(largest, magnitude_at(numbers, at, size));
  return largest;
}

/* A list of numbers may end with a zero too, but is not mostly ASCII. */
static bool is_wide_text(const struct input *input) {
  size_t size = input->format.element_size, ascii_bytes = 0;
  for (size_t at = 0; at + size <= input->original.size; at += size) {
    uint64_t element = magnitude_at(&input->original, at, size);
    if (element >= ' ' && element <= '~') ascii_bytes += size;
  }
  return input->format.is_terminated && 2 * ascii_bytes >= input->original.size;
}

/* Bytes and text are data that could come from anywhere. Other arrays in a test are numbers. */
bool rules_have_huge_numbers(const struct evidence *evidence) {
  const struct input *input = evidence->input;
  size_t size = input->format.element_size;
  if (!input->kind->in_source || size < 2 || size > sizeof(uint64_t) || is_wide_text(input))
    return false;
  uint64_t scaled = largest_magnitude(evidence->candidate, size) / HUGE_NUMBER_FACTOR;
  return scaled >= HUGE_NUMBER_FLOOR && scaled >= largest_magnitude(&input->original, size);
}

static bool overflows_with_huge_numbers(const struct evidence *evidence) {
  return evidence->fault_class == FAULT_CLASS_ARITHMETIC && rules_have_huge_numbers(evidence);
}

static bool passes_on_null(const struct evidence *evidence) {
  return evidence->program->ends_with_null &&
         (is_refusal(evidence) || (evidence->fault_class == FAULT_CLASS_SIGNAL &&
                                   evidence->report->address < NULL_OBJECT_BYTES));
}

/* An assertion further in may be about the library's own state. */
static bool breaks_precondition(const struct evidence *evidence) {
  return refuses_later_call(evidence) && evidence->at_precondition &&
         evidence->fault_class != FAULT_CLASS_ABORT;
}

/* Whether a number could be the room from an address to the end of its object: in bytes or larger
 * elements, with or without a terminator, or as a pointer to the end. */
static bool could_be_room(uint64_t number, uint64_t address, uint64_t end) {
  uint64_t room = end - address;
  for (uint64_t element = 1; number && element <= sizeof(uint64_t); element *= 2)
    if (room % element == 0 && room / element - number <= 1) return true;
  return number == end;
}

static bool is_told_room(const struct call *call, uint64_t address, uint64_t end) {
  VEC_EACH (argument, &call->arguments)
    if (could_be_room(argument->words[0], address, end)) return true;
  return false;
}

/* A library that is told the size has no excuse, nor has one that overruns its own kind of struct
 * on the test's stack. Those stay findings. */
static bool overruns_unsized_buffer(const struct evidence *evidence) {
  const struct call *call = program_call(evidence->program, evidence->program->call_count);
  if (!call || !overruns_tests_object(evidence)) return false;
  uint64_t start = evidence->report->object_start, end = evidence->report->object_end;
  for (size_t i = 0; i < call->arguments.count; i++) {
    uint64_t address = call->arguments.items[i].words[0];
    if (evidence->buffers >> i & 1 && address >= start && address < end)
      return !is_told_room(call, address, end);
  }
  return false;
}

/* Such as reserve(1 << 30), which does as it is told. */
static bool asks_for_too_much(const struct evidence *evidence) {
  enum fault_class fault = evidence->fault_class;
  return (fault_class_is_limit(fault) || fault == FAULT_CLASS_RECURSION) &&
         number_was_changed(evidence) && rules_have_huge_numbers(evidence);
}

/* The first that applies gives the doubt. */
static const struct {
  bool (*applies)(const struct evidence *evidence);
  enum doubt doubt;
  bool covers_leaks;
} rules[] = {
    {passes_on_null, DOUBT_MISUSE_NULL, false},
    {breaks_precondition, DOUBT_MISUSE_ACCESSOR, false},
    {overruns_unsized_buffer, DOUBT_MISUSE_BUFFER, false},
    {asks_for_too_much, DOUBT_MISUSE_SIZE, false},
    {passes_undeclared_enumerator, DOUBT_MISUSE_ENUMERATOR, true},
    {number_was_changed, DOUBT_CHANGED_NUMBER, true},
    {aborts_deliberately, DOUBT_DELIBERATE_ABORT, false},
    {overflows_with_huge_numbers, DOUBT_HUGE_NUMBERS, false},
    {test_went_wrong, DOUBT_TEST_WENT_WRONG, false},
    {overruns_tests_object, DOUBT_TESTS_OBJECT, false},
    {refuses_later_call, DOUBT_LATER_CALL_REFUSED, false},
    {would_refuse_later_call, DOUBT_ASSERTION_DISABLED, false},
    {has_constant_index, DOUBT_CONSTANT_INDEX, false},
};

enum doubt rules_doubt(const struct evidence *evidence) {
  if (evidence->input->kind->is_sequence) return DOUBT_NONE; /* calls/ has the rules for those */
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
