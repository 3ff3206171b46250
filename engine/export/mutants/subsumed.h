/* Cases are cut down each for its own mutants, and several then come to much the same calls. One
 * whose mutants another case of the same function kills too is subsumed, and needs no test. */
#pragma once

#include "engine/export/plan.h"

/* Among the sequences that await a draft, gives up the subsumed ones, and hands their mutants on.
 */
void subsumed_cases_drop(struct export_plan *plan);
