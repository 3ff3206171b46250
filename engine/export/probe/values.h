/* The values that a probe saw on the lines of its draft. templates/export/probe_test.h.in writes
 * them, from a test process, so the file may hold anything. */
#pragma once

#include "support/bytes.h"

/* The probe has the same letters. */
enum value_form {
  FORM_NONE = 0,
  FORM_BEGUN = '>', /* the line was reached, and has given no value */
  FORM_SIGNED = 'i',
  FORM_UNSIGNED = 'u',
  FORM_BOOL = 'b',
  FORM_CHARACTER = 'c',
  FORM_ENUM = 'e', /* in C++ */
  FORM_FLOAT = 'f',
  FORM_DOUBLE = 'd',
  FORM_POINTER = 'p', /* `number` is 0 or 1. A null text is one too */
  FORM_TEXT = 't',
  FORM_STRING = 's', /* a C++ string, or a view of one */
  FORM_BYTES = 'y',
  FORM_VECTOR = 'v',    /* `bytes` name the type of its elements */
  FORM_EXCEPTION = 'x', /* `bytes` name its type */
};

struct probed_value {
  enum value_form form;
  int64_t number;
  double real;
  struct bytes bytes;
  struct probed_value *elements;
  size_t element_count;
  unsigned times; /* that its line has run. If that gave several values, it has none */
};

struct probed_values {
  struct probed_value *of_line;
  size_t line_count;
  size_t last_begun; /* a line's index; `line_count` once the test's body has ended */
};

struct probed_values values_read(const struct bytes *file, size_t line_count);
void values_free(struct probed_values *values);
void value_free(struct probed_value *value);

bool values_equal(const struct probed_value *a, const struct probed_value *b);

/* Whether it is none, zero, null or empty. */
bool value_is_blank(const struct probed_value *value);

static inline bool value_is_known(const struct probed_value *value) {
  return value->form != FORM_NONE && value->form != FORM_BEGUN;
}
