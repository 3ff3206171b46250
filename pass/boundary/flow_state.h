/* The working state of the analysis of one literal, which dataflow.c and lengths.c both update. */
#pragma once

#include "pass/boundary/flow.h"

/* A call or a store that is given the address. */
struct sink {
  LLVMValueRef user;
  int index;
  bool exact; /* the operand is surely this literal's start, so a length beside it can be changed */
};

struct flow_state {
  struct unit *unit;
  const struct content *content;
  struct flow flow;
  struct table aliases; /* values that may point into the literal, and the functions they are in */
  struct table lengths; /* values that are its length */
  VEC(struct sink) sinks;
  bool is_format;          /* of a variadic function that may be the library's */
  bool has_unknown_number; /* a callee also gets a variable, which may depend on the length */
};

static inline void keep_storage(struct flow_state *state, size_t size) {
  if (size > state->flow.min_storage) state->flow.min_storage = size;
}
