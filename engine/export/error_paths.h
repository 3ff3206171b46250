/* A run stores one case for each error path, often with a whole test that makes a poor one of its
 * own. So the export also makes the allocations and I/O of its sequences fail. */
#pragma once

#include "engine/export/plan.h"

/* Adds a case for each place that can fail in the plan's sequences, from the shortest that has it.
 */
void error_paths_add(struct export_plan *plan);
