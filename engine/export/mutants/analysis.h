/* Coverage says that code has run, not that a check depends on it. So the export switches on the
 * library's mutants one at a time, and adds tests for those that neither the project's tests nor
 * its own other tests kill. Killing a mutant is then a goal like any other. */
#pragma once

#include "engine/execute/inventory.h"
#include "engine/export/plan.h"

struct mutation_analysis;

struct mutation_analysis *mutation_analysis_create(struct export_plan *plan,
                                                   const struct inventory *inventory,
                                                   const struct bytes *suite_covered);
void mutation_analysis_destroy(struct mutation_analysis *analysis);

/* Credits the cases that have just been chosen with the mutants that they kill. Then each mutant
 * that is left, and that the project's tests miss, is `offered` to a case that kills it. Call it
 * again after drafts have been tried, for the mutants that those turned out to miss. */
void mutation_analysis_offer(struct mutation_analysis *analysis);

/* Takes from the cases that are to be scripts the mutants that a script cannot see. Returns whether
 * there are any. */
bool mutation_analysis_review_scripts(struct mutation_analysis *analysis);
