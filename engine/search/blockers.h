/* Blockers are where the search could not get on: places at which tracing lost a value, and hard
 * branches that were never taken. They are summed by source line, for the reports. */
#pragma once

#include "engine/search/hard_branches.h"

/* The losses of all traces. All zero is an empty one. */
struct loss_totals {
  VEC(struct loss) all;
  struct table index_of; /* for a site and a cause, an index plus 1 */
};

void loss_totals_add(struct loss_totals *totals, struct loss loss);
void loss_totals_free(struct loss_totals *totals);

/* `sites` are the instrumented variant's. Paths are shown from `root`. */
blockers_t blockers_of_losses(const struct loss_totals *totals, const struct sites *sites,
                              const char *root);
blockers_t blockers_of_hard_branches(const struct hard_branches *branches,
                                     const struct feedback *feedback, const struct sites *sites,
                                     const char *root);
