/* Each test program that an export follows is one more for the project to build, and a long input
 * makes a test that nobody reads. So where new calls can reach the same code, only the short inputs
 * of a few programs come before them; and in a project with more than a few programs, none do. */
#pragma once

#include "engine/export/plan.h"

/* Whether the cases are of a driver and of more than a few other programs. */
bool favour_finds_many_programs(const struct export_plan *plan);

/* Picks the programs whose cases reach most, beyond new calls if the plan prefers those. Call it
 * once the cases have been measured. */
void favour_programs(struct export_plan *plan);

/* A driver's target is favoured too; and all are, if there is none. */
bool target_is_favoured(const struct export_plan *plan, const struct target *target);
