/* Calibration starts a target's fork points, and runs its unchanged input from each for a baseline.
 * That takes a pass through its test in each mode, so a calibrator does it in slices, and the
 * search can work on the targets that are ready while the others wait their turn. The results do
 * not depend on how it is sliced. */
#pragma once

#include "engine/execute/executors.h"
#include "engine/execute/inventory.h"

struct calibrator;

/* For the targets that are in use, in every mode up to `last`. Drivers come first. */
struct calibrator *calibrator_create(const struct executors *executors, struct inventory *inventory,
                                     enum mode last, bool find_leaks);
/* Skips the targets whose turn has not come. */
void calibrator_destroy(struct calibrator *calibrator);

/* A slice of work: one thread may have it from calibrator_claim until calibrator_work returns. */
struct calibration_lane;

/* Null if all that is left has been claimed. */
struct calibration_lane *calibrator_claim(struct calibrator *calibrator);
void calibrator_work(struct calibrator *calibrator, struct calibration_lane *lane);

/* Returns the targets that have become ready since the last call; the caller frees the list. Those
 * of no use, as when two unchanged runs differ, are skipped in the inventory instead, and others of
 * their clusters take their place. Only one thread at a time may call it, or use the inventory. */
targets_t calibrator_collect(struct calibrator *calibrator);

/* Works and collects, on all threads, until what is left seems to need no more than `spare_s`
 * seconds; with 0, until all are ready. Under a deadline it may leave more. Unless it is
 * interrupted, the drivers and some target are ready by then. */
void calibrator_run(struct calibrator *calibrator, double spare_s);

/* Whether all have been collected. */
bool calibrator_is_done(const struct calibrator *calibrator);

/* Makes a target that is not in use ready for triage. False if it cannot be. */
bool calibrate_for_triage(const struct executors *executors, struct target *target,
                          bool find_leaks);
