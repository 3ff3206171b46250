/* To tell whether a slow candidate is a hang takes seconds. So only a few of them, in different
 * loops, are kept, and those that the search had no time for are triaged after it. */
#pragma once

#include "engine/search/task.h"

typedef VEC(struct slow_candidate) slow_candidates_t;

/* Takes its bytes, if it is to be kept. */
void slow_candidates_add(slow_candidates_t *kept, struct slow_candidate *slow);

/* Returns the faults among them, but for hangs that are `known`, and frees them all. */
faults_t slow_candidates_triage(const struct triage_options *options, slow_candidates_t *kept,
                                const faults_t *known);
