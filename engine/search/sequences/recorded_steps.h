/* Turns the recorded calls of a test into steps of a driver. An object is known by its address: an
 * argument refers to the latest step that gave that address. A call is left out if its function is
 * not callable, or if it needs an object that no step made. */
#pragma once

#include "engine/api/sequence.h"
#include "engine/debuginfo/symbolizer.h"
#include "engine/execute/lift.h"
#include "model/invocation.h"

/* A test makes more calls than a sequence can number, so `sources` takes the place of each
 * ARGUMENT_OBJECT's own `step`. */
struct recorded_step {
  struct step step;
  uint32_t sources[SEQUENCE_MAX_SLOTS];
};

typedef VEC(struct recorded_step) recorded_steps_t;

/* The run must have been made with BATCH_TRACE_CALLS. The symbolizer names indirect callees. */
recorded_steps_t recorded_steps_of(struct lifted_run *run, const struct api *api,
                                   const struct invocation *invocation,
                                   struct symbolizer *symbolizer);

void recorded_steps_free(recorded_steps_t *steps);
