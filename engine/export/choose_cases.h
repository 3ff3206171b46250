/* Runs the cases, and chooses those to export: the findings, those already committed, and the
 * fewest others that reach all that the suite does not. Nothing depends on the order in which cases
 * were found, so a second export agrees. */
#pragma once

#include "engine/export/plan.h"

/* `covered` has a byte for each site of the coverage variant: whether the suite passes it. */
void choose_cases(struct export_plan *plan, const struct bytes *covered);
