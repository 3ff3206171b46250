/* Calibration starts a target's fork points, and runs its unchanged input from each for a baseline.
 * That takes a pass through its test in each mode, so a calibrator does it in slices, and the
 * search can work on the targets that are ready while the others wait their turn. The results do
 * not depend on how it is sliced. */
#pragma once

#include "engine/execute/executors.h"
#include "engine/execute/inventory.h"

struct calibrator;

/* For targets of the inventory, in every mode up to `last`. */
struct calibrator *calibrator_create(const struct executors *executors, struct inventory *inventory,
                                     enum mode last, bool find_leaks);
/* Skips the targets whose turn has not come. */
void calibrator_destroy(struct calibrator *calibrator, enum skip_reason reason);

/* Targets have their turns in this order. A driver's always has the first. */
enum urgency { URGENCY_DRIVER, URGENCY_NEEDED, URGENCY_NONE, URGENCY_COUNT };

/* Adds those that it does not have yet. */
void calibrator_add(struct calibrator *calibrator, const targets_t *targets, enum urgency urgency);

/* Says which invocation later targets may go on with, so that its test need not start again. */
void calibrator_expect(struct calibrator *calibrator, const struct invocation *invocation);

/* A slice of work: one thread may have it from calibrator_claim until calibrator_work returns. */
struct calibration_lane;

/* Null if all that is left has been claimed. */
struct calibration_lane *calibrator_claim(struct calibrator *calibrator);
void calibrator_work(struct calibrator *calibrator, struct calibration_lane *lane);

/* Returns the targets that have become ready since the last call; the caller frees the list. Those
 * of no use, as when two unchanged runs differ, are skipped in the inventory instead, and others of
 * their clusters take their place. Only one thread at a time may call it, or use the inventory. */
targets_t calibrator_collect(struct calibrator *calibrator);

/* Whether all that are at least so urgent have been collected. */
bool calibrator_is_done(const struct calibrator *calibrator, enum urgency urgency);

/* Works and collects on all threads, until that is so or it is interrupted. */
void calibrator_run(struct calibrator *calibrator, enum urgency urgency);

/* All of the above, for the targets that are in use. */
void calibrate_inventory(const struct executors *executors, struct inventory *inventory,
                         enum mode last, bool find_leaks);

/* Makes a target that is not in use ready for triage. False if it cannot be. */
bool calibrate_for_triage(const struct executors *executors, struct target *target,
                          bool find_leaks);
