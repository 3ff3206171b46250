/* The cross-check runs what was found with one input on the others that the same function reads,
 * under the sanitizers. The search shares one coverage map, so it does not try a known direction
 * with every input; yet a test may pass other options, or set up other objects, and fault only
 * then. This is also how the members of a cluster are explored. */
#pragma once

#include "engine/search/search.h"

struct cross_check_request {
  const struct triage_options *triage;
  const struct inventory *inventory;
  const target_candidates_t *cases; /* each with the target that it came from */
  uint64_t runs;                    /* to share among the inputs */
  uint64_t seed;                    /* says which are left out if there are too few runs */
  double deadline;                  /* a value of clock_seconds, or INFINITY */
};

/* Adds the faults, and the runs of each input, to the search's. */
void cross_check(const struct cross_check_request *request, struct search_result *search);
