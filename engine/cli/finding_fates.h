/* The step of `symtest run` that sets today's findings against the stored ones: which are known,
 * and which are fixed.
 *
 * To be missing from today's is not enough to be fixed. The finding's own case must run, still come
 * to the library by the same function, and leave it without a fault; and that may not be owed to a
 * setting or to an edit of the tests alone. */
#pragma once

#include "engine/cli/comparison.h"

/* Sets `is_stored` of each fault's finding and the sightings of the cases in `kept`, and adds the
 * fixed findings to the results. Call it before `kept` replaces the output directory's cases. */
void finding_fates_tell(const struct run_context *context, const struct found_inputs *found,
                        const struct base_comparison *comparison, faults_t *faults, cases_t *kept,
                        struct results *results);
