/* Work is an estimate of processor time, in about nanoseconds, made from counts and not from the
 * clock. With --runs the search shares out its effort by work alone, so a seed repeats a run. */
#pragma once

#include "model/input.h"
#include "support/tuning.h"

/* The work of one run in place that passes `cost` branches. */
static inline uint64_t work_of_run(const struct input *input, uint64_t cost) {
  if (input->kind->is_sequence) return WORK_PER_SEQUENCE_RUN + cost * WORK_PER_BRANCH;
  return (input->kind->is_stream ? WORK_PER_STREAM_RUN : WORK_PER_RUN) + cost * WORK_PER_BRANCH;
}
