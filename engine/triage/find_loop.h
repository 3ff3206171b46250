/* Finds the loop in which a slow run spends its time. */
#pragma once

#include "engine/execute/lift.h"
#include "engine/triage/stack.h"

/* For a run with BATCH_LIST_HOT, a hash that tells its loop from others; 0 if no counter is hot. */
uint64_t hangs_loop_key(const struct triage_options *options, const struct run *run);

/* The stack from the function with the loop outwards; empty if the run ends after all. `lifted`
 * receives the run of the sanitizer variant that the stack points into. */
frames_t find_loop(const struct triage_options *options, const struct target *target,
                   const struct bytes *candidate, struct lifted_run *lifted);
