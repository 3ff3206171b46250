/* Runs cases to learn what each is good for: the finding that it shows, or the goals it reaches. */
#pragma once

#include "engine/export/plan.h"

/* Calls `visit` for each case of the list, in parallel. Those of one test's input stay on one
 * thread, since each thread pays for a fork server. They must have targets. */
void cases_visit(const struct export_plan *plan, const case_list_t *cases,
                 void (*visit)(void *context, struct exported_case *exported), void *context);

/* Refuses the stored cases that cannot be run, and finds the goals of the others. */
void examine_stored_cases(struct export_plan *plan);

/* Finds the goals of the cases from this index on, and of each chosen one that was added only to be
 * tried against mutants. */
void examine_goals(struct export_plan *plan, size_t first);

/* Looks for faults in those of the list, and counts the calls that each needs. */
void examine_chosen(struct export_plan *plan, const case_list_t *cases);

/* Gives the target its baseline in the coverage variant, if it has none. No other thread may be
 * running it. */
void examine_calibrate(const struct export_plan *plan, struct target *target);
