/* What dataflow.h learns about a literal: whether it may reach the library, and how the library
 * will know where it ends. From this, inputs.h decides how the literal may be changed. */
#pragma once

#include "pass/boundary/content.h"

/* A length to change together with the literal: an operand, or the result of a call of strlen. */
struct length_use {
  LLVMValueRef instruction;
  int operand; /* -1 for strlen */
  struct length_formula formula;
  uint64_t key; /* the parameter_key of the argument, or 0 */
};

#define WHOLE_STORAGE SIZE_MAX

struct flow {
  bool feeds;       /* it may reach the library, or is used in a way that has a `refusal` */
  bool passed;      /* its address reaches the library, and not only elements that the test loads */
  bool addressed;   /* the test compares its address or takes its length */
  bool only_format; /* it feeds nothing but variadic functions, as their text */
  bool copied;      /* the test makes a copy, which would not include any padding */

  bool measured;    /* some reader is given a length that changes with the literal */
  bool unmeasured;  /* some reader is given none, and may look for a terminator */
  bool sized;       /* some reader is given a number that may tell it where to stop */
  bool keeps_size;  /* it must not shrink */
  bool never_grows; /* it must not grow */

  size_t min_storage;  /* a reader may read this many bytes, whatever the length */
  size_t max_size;     /* 0 for no limit */
  const char *refusal; /* why it must not be changed, or null */
  bool has_callee;
  uint64_t callee; /* the identity of all the callees outside test code, or CALLEE_IS_OTHER */
  VEC(struct length_use) lengths;
};

/* Notes that the address goes where it cannot be followed, with its length or without. */
void flow_escape(struct flow *flow, bool with_length);

/* Keeps the literal from growing beyond `size`, unless that is 0. */
void flow_limit_size(struct flow *flow, const struct content *content, size_t size);

void flow_free(struct flow *flow);
