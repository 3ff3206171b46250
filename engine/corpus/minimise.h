/* Corpus minimisation: chooses few cases that together reach all that any candidate adds to the
 * suite. The coverage variant decides, since its directions are the branches that gcov counts. */
#pragma once

#include "engine/execute/executors.h"

struct minimise_request {
  const struct executors *executors;
  const struct sites *sites;   /* of the coverage variant */
  const struct bytes *covered; /* for each of those, whether the suite passes it */
  const targets_t *targets;
  const target_candidates_t *candidates; /* of equals, the earlier wins */
  size_t stored_count; /* the first so many are kept anyway, and the rest must add to them */
  bool in_place;       /* candidates may be measured in place */
};

/* Returns those of the rest that are chosen, and leaves gcov's data for all that add anything in
 * SCRATCH/cases. One with a failure must add to all that have none, and its data is in
 * SCRATCH/failures. A target whose coverage variant cannot be run keeps all of its candidates,
 * unless the deadline is the cause. */
target_candidates_t minimise_corpus(const struct minimise_request *request);
