/* The optimiser folds many branches of the source into selects, tables and joined conditions, which
 * have no counters in the instrumented variant. gcov counts them all the same. So a share of the
 * candidates is recounted: run in the coverage variant too, and kept if it adds a direction there.
 */
#pragma once

#include "engine/search/task.h"

/* For feedback.covered: what the suite has reached, and all that is not the library's. Empty if
 * the two variants have the same branches, as in a build without optimisation. */
struct bytes recount_start(struct site_tables tables, const struct bytes *suite_covered);

/* Adds the candidate's directions to the task's feedback, and returns how many were new. */
uint32_t recount_one(struct task *task, const struct bytes *candidate);

/* Runs those candidates again that were normal and not new, and calls `keep` for each that is new
 * now, with its number of new directions. */
void recount_all(struct task *task, const struct candidates *candidates,
                 void (*keep)(struct task *task, const struct bytes *candidate, uint32_t gain));
