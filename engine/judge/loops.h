/* Finds the loop in which a slow run spends its time. */
#pragma once

#include "engine/execute/executor.h"
#include "engine/judge/stack.h"

/* Tells apart the loops of runs with BATCH_LIST_HOT; 0 if the counters showed none. */
uint64_t loops_key(const struct workspace *workspace, const struct run *run);

/* The stack from the function with the loop outwards; empty if the run ends. `last` receives the
 * checked run that gave it. */
frames_t loops_locate(const struct workspace *workspace, const struct input *input,
                      const struct bytes *candidate, struct run *last);
