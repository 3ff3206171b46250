/* Lifts what the runtime recorded of a run to the model: a program, and an observation of it. This
 * is the only reader of the records in protocol/calls.h and protocol/call_trace.h. A test process
 * wrote them, so they may hold anything. */
#pragma once

#include "engine/debuginfo/debuginfo.h"
#include "engine/debuginfo/symbolizer.h"
#include "engine/execute/run.h"
#include "model/observation.h"
#include "model/program.h"

struct lifted_run {
  struct program program;
  struct observation observation;
};

/* The program has calls if the run was made with `keep_calls`, and memory too if it was made with
 * BATCH_TRACE_CALLS. Its arguments are untyped. Nothing in the result points into the run. */
struct lifted_run lift_run(const struct run *run);

/* Finds the function of each call as `caller` would see it, and types the arguments. */
void lift_types(struct program *program, struct debuginfo *debuginfo, const struct source *caller,
                struct symbolizer *symbolizer);

/* Types one untyped call, given its function. */
void lift_call_types(struct program *program, struct call *call, const struct function *function);

void lifted_run_free(struct lifted_run *lifted);
