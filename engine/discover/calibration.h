/* Calibration starts a target's fork points, and runs its unchanged input from each for a baseline.
 */
#pragma once

#include "engine/execute/executors.h"

/* Calibrates the targets in every mode up to `last`. Returns a skip for each, which has a reason if
 * the target is of no use, as when two unchanged runs differ. */
struct skip *calibrate_targets(const struct executors *executors, const targets_t *targets,
                               enum mode last, bool find_leaks);
