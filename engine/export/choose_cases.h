/* Chooses few cases that reach all goals, as in a greedy set cover. */
#pragma once

#include "engine/export/plan.h"

/* Chooses simpler cases for the goals that no chosen case is known to reach. They are made from
 * those that have not been used yet. */
void choose_more_cases(struct export_plan *plan);

/* The same, for the mutants that cases have been `offered`. */
void choose_offered_cases(struct export_plan *plan);

/* Gives up the tests that add nothing to the others, or that exceed the limit. With `is_last`, the
 * cases that have no test yet go too; until then they may have another attempt. */
void choose_tests(struct export_plan *plan, bool is_last);
