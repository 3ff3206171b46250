/* From the lines that --diff found changed to the sites that the search should make for. */
#pragma once

#include "engine/workspace.h"
#include "model/results.h"

/* The rest of a changed file counts too: it holds the likeliest way to a function that no input
 * enters yet, the users of a changed table or macro, and code that was inlined without a trace. */
enum nearness { NEAR_NO_CHANGE, NEAR_IN_FILE, NEAR_IN_FUNCTION };

/* How many times the usual effort goes to what comes so near. */
static inline double changes_favour(enum nearness nearness) {
  return nearness == NEAR_IN_FUNCTION ? 256 : nearness == NEAR_IN_FILE ? 16 : 1;
}

/* The nearness of each site of the instrumented variant. The caller frees it. */
enum nearness *changes_rate_sites(const struct workspace *workspace, const struct changes *changes,
                                  uint32_t site_count);
