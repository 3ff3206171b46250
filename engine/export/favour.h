/* Each test program that an export follows is one more for the project to build, and a long input
 * makes a test that nobody reads. So where new calls can reach the same code, only the short inputs
 * of a few programs come before them. */
#pragma once

#include "engine/export/plan.h"

/* Picks the programs whose cases reach most. Call it once those have been measured. */
void favour_programs(struct export_plan *plan);

/* A driver's target is favoured too; and all are, if there is none. */
bool target_is_favoured(const struct export_plan *plan, const struct target *target);
