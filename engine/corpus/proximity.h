/* How near each site is to the lines that --diff found changed. The search favours what is near. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "model/results.h"
#include "support/tuning.h"

/* The rest of a changed file counts too: it holds the likeliest way to a function that no input
 * enters yet, the users of a changed table or macro, and code that was inlined without a trace. */
enum proximity { PROXIMITY_NONE, PROXIMITY_FILE, PROXIMITY_FUNCTION };

/* How many times the usual effort goes to what comes so near. */
static inline double proximity_weight(enum proximity proximity) {
  return proximity == PROXIMITY_FUNCTION ? DIFF_FUNCTION_WEIGHT
         : proximity == PROXIMITY_FILE   ? DIFF_FILE_WEIGHT
                                         : 1;
}

/* The proximity of the first `site_count` sites of the instrumented variant. The caller frees it.
 */
enum proximity *proximity_of_sites(struct site_tables sites, const char *root,
                                   const struct changes *changes, uint32_t site_count);
