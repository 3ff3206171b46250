/* A breach is a run in which a relation that a test asserts does not hold, or in which an exception
 * of the standard library escapes (protocol/properties.h). Whether it is a finding takes hundreds
 * of runs to tell, so it waits as a pending fault until the search is over. */
#pragma once

#include "engine/triage/faults.h"
#include "engine/triage/options.h"

/* Adds the pending fault of a run that told of a breach. `result.breach` may also be 0, for a run
 * that may have had one. */
void breaches_add(const struct triage_options *options, struct target *target,
                  const struct bytes *candidate, struct run_result result, faults_t *faults);

/* Equal for two breaches of one target that are likely to have the same cause. */
uint64_t breach_shape(const struct target *target, const struct bytes *candidate,
                      struct run_result result);

/* Replaces each such fault by a finding with the smallest input, or by nothing. */
void breaches_settle(const struct triage_options *options, faults_t *faults);
