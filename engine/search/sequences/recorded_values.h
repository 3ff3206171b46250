/* Reads the numbers, texts and addresses that a test passed in one recorded call, by the locations
 * of the function's slots. The program's memory must be at the moment of interest. */
#pragma once

#include "engine/api/sequence.h"
#include "model/invocation.h"
#include "model/program.h"
#include "protocol/calls.h"

struct recorded_call {
  const struct api_function *function;
  const struct memory *memory;
  const struct invocation *invocation; /* for the content of the files that it names */
  uint64_t words[CALLS_MAX_ARGUMENTS]; /* less the address for a result */
  size_t word_count;
};

/* The pointer at a location. False if that was not recorded. */
bool recorded_pointer(const struct recorded_call *call, struct location location,
                      uint64_t *pointer);

/* The argument for a slot that is no object. What was not recorded is left empty or zero. */
struct sequence_argument recorded_argument(const struct recorded_call *call, size_t index);
