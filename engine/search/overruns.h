/* Candidates that passed even a wider limit on time or memory. To tell whether one is a finding
 * takes seconds, so only a few, in different loops, are kept for after the search. */
#pragma once

#include "engine/search/task.h"

typedef VEC(struct overrun) overruns_t;

/* Takes its bytes, if it is to be kept. */
void overruns_offer(overruns_t *kept, struct overrun *overrun);

/* Adds those that are findings to the suspects, and frees them all. */
void overruns_judge(const struct workspace *workspace, overruns_t *kept, suspects_t *suspects);
