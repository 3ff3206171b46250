/* Work is an estimate of processor time, in about nanoseconds, made from counts and not from the
 * clock. With --runs the search shares out its effort by work alone, so a seed repeats a run. */
#pragma once

#include "model/input.h"
#include "protocol/fork_server.h"
#include "support/tuning.h"

/* The work of one run in place that passes `cost` branches. */
static inline uint64_t work_of_run(const struct input *input, uint64_t cost) {
  if (input->kind->is_sequence) return WORK_PER_SEQUENCE_RUN + cost * WORK_PER_BRANCH;
  return (input->kind->is_stream ? WORK_PER_STREAM_RUN : WORK_PER_RUN) + cost * WORK_PER_BRANCH;
}

/* Whether the run's fork server had to end it, so that its cost is not known. */
static inline bool result_was_killed(struct run_result result) {
  return result.outcome > OUTCOME_DROPPED && !result.cost;
}

/* The work of a run of the coverage variant, apart from starting it. */
static inline uint64_t work_of_coverage_run(const struct input *input, struct run_result result) {
  return result_was_killed(result) ? WORK_PER_KILL
                                   : work_of_run(input, WORK_COVERAGE_FACTOR * result.cost);
}
