/* A literal or constant in a test's source: decides how it may be changed, gives it its key, and
 * describes it for the runtime. */
#pragma once

#include "pass/boundary/flow.h"
#include "protocol/boundary.h"

struct source_input {
  struct content content;
  LLVMValueRef original;     /* a global that holds the content; null to have one made */
  struct source_place place; /* its function is "" if several use it */
  uint64_t use_hash;         /* tells it from equal inputs of the function that have other uses */
  struct input_shape shape;
  uint32_t flags; /* of enum literal_flag */
  uint32_t min_storage;
  uint64_t callee;
  const char *refusal;
  LLVMValueRef length_keys; /* a global, or null; see struct literal */
};

/* Decides how the input may be changed, from how it is used. Set LITERAL_KEEPS_ADDRESS before. */
void input_fit(struct source_input *input, const struct flow *flow);

static inline bool input_resizes(const struct source_input *input) {
  return input->shape.traits & (INPUT_GROWS | INPUT_SHRINKS);
}

/* Announces it with the reason why it is no input. */
void input_dismiss(struct source_input *input, const char *reason);

/* A value for `length_keys`. */
LLVMValueRef input_length_keys(const struct unit *unit, const uint64_t *keys, size_t count);

/* Its struct literal, as a constant. */
LLVMValueRef input_describe(struct unit *unit, const struct source_input *input);
