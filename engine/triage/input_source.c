#include "engine/triage/input_source.h"

#include "engine/execute/lift.h"
#include "support/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { SHOWN_ELEMENTS = 16 };

static size_t element_size(const struct input *input) {
  return MIN(MAX(input->format.element_size, 1), sizeof(uint64_t));
}

static uint64_t element_at(const struct input *input, const struct bytes *bytes, size_t index) {
  uint64_t word = 0;
  size_t size = element_size(input);
  if ((index + 1) * size <= bytes->size) memcpy(&word, bytes->data + index * size, size);
  return word;
}

static bool is_single(const struct input *input) {
  return input->kind->is_number && input->original.size == element_size(input) &&
         !input->format.is_terminated;
}

/* A string of bytes may hold anything; without a terminator, it must look like text. */
static bool is_text(const struct input *input) {
  size_t count = input->original.size / element_size(input);
  if (input->kind->is_number) return false;
  if (element_size(input) == 1 && input->format.ends_at_zero) return true;
  for (size_t i = 0; i < count; i++) {
    uint64_t element = element_at(input, &input->original, i);
    if ((element < ' ' || element > '~') && element != '\n' && element != '\r' && element != '\t')
      return false;
  }
  return element_size(input) == 1 || input->format.ends_at_zero;
}

static double real_of(uint64_t word, size_t size) {
  union {
    uint64_t word;
    float narrow;
    double wide;
  } value = {word};
  return size == sizeof(float) ? value.narrow : value.wide;
}

static void append_real(struct bytes *sink, double real, bool is_narrow) {
  if (!isfinite(real)) {
    bytes_printf(sink, isnan(real) ? "NAN" : real < 0 ? "-INFINITY" : "INFINITY");
    return;
  }
  char *digits = text_real(real, is_narrow);
  bytes_printf(sink, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", is_narrow ? "f" : "");
  free(digits);
}

static void append_number(struct bytes *sink, const struct type *type, uint64_t word) {
  struct value value = value_of_number(type, word);
  if (type->kind == TYPE_ENUM && !value.name && type->name) bytes_printf(sink, "(%s)", type->name);
  if (value.name)
    bytes_printf(sink, "%s", value.name);
  else if (type->kind == TYPE_FLOATING)
    append_real(sink, real_of(word, type->size), type->size == sizeof(float));
  else if (type->kind == TYPE_BOOL)
    bytes_printf(sink, word & 1 ? "true" : "false");
  else
    bytes_printf(sink, type->is_signed ? "%" PRId64 : "%" PRIu64, value.words[0]);
}

/* For a number that no parameter takes, such as a mock's result. No test writes an integer whose
 * bits are those of an everyday double. */
static struct type likely_type(const struct input *input) {
  size_t size = element_size(input);
  double real = fabs(real_of(element_at(input, &input->original, 0), size));
  bool is_real = size == sizeof(double) && real > 1e-12 && real < 1e18;
  return (struct type){is_real ? TYPE_FLOATING : TYPE_INTEGER, .size = size, .is_signed = true};
}

static void append_wide_text(struct bytes *sink, const struct input *input,
                             const struct bytes *bytes, size_t first, size_t end) {
  bytes_printf(sink, element_size(input) == 2 ? "u\"" : "L\"");
  for (size_t i = first; i < end; i++) {
    uint64_t element = element_at(input, bytes, i);
    if (element < ' ' || element > '~')
      bytes_printf(sink, "\\x%0*" PRIx64, 2 * (int)element_size(input), element);
    else
      bytes_printf(sink, element == '"' || element == '\\' ? "\\%c" : "%c", (char)element);
  }
  bytes_printf(sink, "\"");
}

static void append_array(struct bytes *sink, const struct input *input, const struct type *type,
                         const struct bytes *bytes, const struct bytes *other) {
  size_t size = element_size(input), count = bytes->size / size, same = 0;
  /* An array's last zero is taken for a terminator, and is no part of the bytes. */
  size_t whole = count + (input->format.is_terminated && !is_text(input));
  while (same < count && same < other->size / size &&
         element_at(input, bytes, same) == element_at(input, other, same))
    same++;
  bool fits = MAX(bytes->size, other->size) / size < SHOWN_ELEMENTS;
  size_t first = fits || same < SHOWN_ELEMENTS * 3 / 4 ? 0 : same - SHOWN_ELEMENTS / 4;
  size_t end = MIN(whole, first + SHOWN_ELEMENTS);
  if (is_text(input)) {
    bytes_printf(sink, "%s", first ? "..." : "");
    append_wide_text(sink, input, bytes, first, end);
    bytes_printf(sink, "%s", end < whole ? "..." : "");
    return;
  }
  bytes_printf(sink, "{");
  if (first) bytes_printf(sink, "..., [%zu] = ", first);
  for (size_t i = first; i < end; i++) {
    bytes_printf(sink, "%s", i > first ? ", " : "");
    if (size == 1 && type->kind == TYPE_INTEGER)
      bytes_printf(sink, "0x%02" PRIx64, element_at(input, bytes, i));
    else
      append_number(sink, type, element_at(input, bytes, i));
  }
  bytes_printf(sink, end < whole ? ", ...} (%zu elements)" : "}", whole);
}

char *input_spell(const struct input *input, const struct member *parameter,
                  const struct bytes *bytes, const struct bytes *other) {
  struct type likely = likely_type(input);
  const struct type *type = parameter->type ? parameter->type : &likely;
  struct bytes text = {0};
  if (parameter->name) bytes_printf(&text, "%s = ", parameter->name);
  if (is_single(input))
    append_number(&text, type, element_at(input, bytes, 0));
  else
    append_array(&text, input, type, bytes, other);
  return (char *)text.data;
}

static bool is_element_type(const struct input *input, const struct type *type) {
  return type && type_is_number(type) && type->size == element_size(input);
}

/* Whether a call, at the memory's present moment, passes these bytes as this argument. */
static bool passes(const struct input *input, const struct bytes *bytes,
                   const struct memory *memory, const struct value *argument) {
  const struct type *type = argument->type;
  if (!type) return false;
  if (type_is_number(type)) {
    uint64_t word = element_at(input, bytes, 0);
    if (!is_single(input) || !is_element_type(input, type)) return false;
    if (type->kind != TYPE_FLOATING)
      return value_of_number(type, word).words[0] == argument->words[0];
    double real = real_of(word, type->size), passed = real_of(argument->words[0], sizeof(double));
    return real == passed || (isnan(real) && isnan(passed));
  }
  if (type->kind != TYPE_POINTER && !type_is_reference(type)) return false;
  const uint8_t *pointee = memory_bytes(memory, argument->words[0], bytes->size);
  return !bytes->size || (pointee && memcmp(pointee, bytes->data, bytes->size) == 0);
}

/* Another argument may hold one version's value by chance, but then not the other's too. */
static struct member find_parameter(const struct input *input, const struct bytes *versions[2],
                                    struct program *programs[2], struct debuginfo *debuginfo) {
  size_t count = MIN(programs[0]->calls.count, programs[1]->calls.count);
  for (size_t number = programs[0]->input_call; number < count; number++) {
    struct call *calls[] = {&programs[0]->calls.items[number], &programs[1]->calls.items[number]};
    const struct function *function =
        debuginfo_function(debuginfo, &(struct source){0}, calls[0]->callee);
    if (!function || calls[0]->callee != calls[1]->callee) continue;
    for (int i = 0; i < 2; i++)
      lift_call_types(programs[i], calls[i], function);
    size_t first = function->kind == FUNCTION_CONSTRUCTOR;
    for (size_t at = first; at < function->parameters.count; at++) {
      bool is_it = true;
      for (int i = 0; i < 2; i++)
        is_it &= passes(input, versions[i], &programs[i]->memory,
                        &calls[i]->arguments.items[at - first]);
      struct member parameter = function->parameters.items[at];
      if (!is_it) continue;
      if (!type_is_number(parameter.type)) parameter.type = parameter.type->target;
      if (!is_element_type(input, parameter.type)) parameter.type = NULL;
      return parameter;
    }
  }
  return (struct member){0};
}

void input_as_source(const struct executors *executors, const struct target *target,
                     const struct bytes *candidate, char **before, char **after) {
  const struct input *input = target->input;
  if (!input->kind->in_source || (is_text(input) && element_size(input) == 1) ||
      (input->kind->is_number && input->format.element_size > sizeof(uint64_t)))
    return;
  const struct bytes *versions[] = {&input->original, candidate};
  struct lifted_run runs[2];
  for (int i = 0; i < 2; i++) {
    struct run run = executor_run(executors_current(executors), target, MODE_SANITIZER, versions[i],
                                  (struct run_options){BATCH_TRACE_CALLS, .tight = true});
    runs[i] = lift_run(&run);
  }
  struct debuginfo *debuginfo = debuginfo_open(&runs[0].program.memory.modules);
  struct member parameter = find_parameter(
      input, versions, (struct program *[]){&runs[0].program, &runs[1].program}, debuginfo);
  if (before) *before = input_spell(input, &parameter, versions[0], versions[1]);
  *after = input_spell(input, &parameter, versions[1], versions[0]);
  debuginfo_close(debuginfo);
  for (int i = 0; i < 2; i++)
    lifted_run_free(&runs[i]);
}
