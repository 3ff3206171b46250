/* An input in a test's source, and its description for the runtime. */
#pragma once

#include "pass/boundary/flow.h"
#include "protocol/boundary.h"

struct input {
  struct content content;
  LLVMValueRef original; /* a global that holds the content; null to have one made */
  struct place place;    /* its function is "" if several use it */
  uint64_t variant;      /* tells it from equal inputs of the function that are used otherwise */
  struct input_shape shape;
  uint32_t flags; /* of enum literal_flag */
  uint32_t min_storage;
  uint64_t callee;
  const char *refusal;
};

/* Decides how the input may be changed, from how it is used. Set LITERAL_IN_PLACE before. */
void input_fit(struct input *input, const struct flow *flow);

static inline bool input_resizes(const struct input *input) {
  return input->shape.traits & (INPUT_GROWS | INPUT_SHRINKS);
}

/* Its struct literal, as a constant. */
LLVMValueRef input_describe(struct unit *unit, const struct input *input);
