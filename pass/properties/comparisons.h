/* Recognises the instructions that compare two values for equality: ==, strcmp and its kin, a
 * framework's assertion of equality, and a function with a name such as json_equal. */
#pragma once

#include "pass/properties/names.h"
#include "protocol/properties.h"

enum { NO_OPERAND = -1 };

enum comparer {
  COMPARER_RESULT,    /* its result says whether they are equal, for the test to act on */
  COMPARER_ASSERTION, /* a framework's function, which fails the test by itself */
  COMPARER_TEMPLATE,  /* a framework's template, in which another comparison decides */
};

struct found_comparison {
  LLVMValueRef instruction;
  enum comparer comparer;
  struct {
    enum side_form form;
    int value, size; /* operands; with NO_OPERAND for the size, that is the form's usual one */
  } sides[2];
  int count;            /* an operand by which both sizes are multiplied, or NO_OPERAND */
  enum equality result; /* what the result means; never EQUAL_BY_VALUE */
};

/* False if it is none. Addresses and floating-point numbers are not taken to be compared: the first
 * say nothing of the input, and the second differ by rounding. */
bool comparison_at(struct unit *unit, struct names *names, LLVMValueRef instruction,
                   struct found_comparison *found);

/* Whether the runtime can compare its sides without the result. */
bool comparison_is_by_value(const struct found_comparison *found);

/* Whether this is one of the functions in which a COMPARER_TEMPLATE is decided. */
bool comparison_lies_in(LLVMValueRef function);
