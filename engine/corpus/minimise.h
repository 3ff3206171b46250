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
  const bool *is_stored;                 /* for each candidate: an earlier run kept it */
  bool in_place;                         /* candidates may be measured in place */
};

/* Returns the chosen candidates, and leaves their gcov data in SCRATCH/cases. A target whose
 * coverage variant cannot be run keeps all of its candidates. A stored case is dropped only when a
 * normal run shows that it adds nothing. */
target_candidates_t minimise_corpus(const struct minimise_request *request);
