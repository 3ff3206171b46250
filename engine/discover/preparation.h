/* Preparation takes inputs from discovery, through clustering and calibration, to targets that the
 * search can use. It can be done in slices, so that the search need not wait for all of it. */
#pragma once

#include "engine/discover/discovery.h"
#include "engine/execute/calibration.h"

struct preparation_options {
  const struct executors *executors;
  struct discovery *discovery;   /* the preparation destroys it */
  struct calibrator *calibrator; /* and this, which has the inventory and no targets yet */
  struct inventory *inventory;
  const cases_t *cases; /* an input that has one is explored by itself, and is always made ready */
  uint64_t shard, shards;
  bool needs_all; /* so are all others. It is a must for shards, which have to agree */
};

struct preparation;

struct preparation *preparation_create(struct preparation_options options);

/* Makes ready all that has to be, skips the rest, puts the inventory in order, and frees itself. */
void preparation_finish(struct preparation *preparation);

/* Call it after discovery_probe, unless it `needs_all`. */
void preparation_match_cases(struct preparation *preparation);

/* One thread may have a slice from preparation_claim until preparation_work returns. */
struct preparation_slice {
  struct calibration_lane *lane;
  struct discovery_piece *piece;
};

/* False if all that is left has been claimed. */
bool preparation_claim(struct preparation *preparation, struct preparation_slice *slice);
void preparation_work(struct preparation *preparation, struct preparation_slice slice);

/* Adds the inputs that have been found to the inventory, and returns the targets that have become
 * ready; the caller frees the list. Only one thread at a time may call it, or use the inventory. */
targets_t preparation_collect(struct preparation *preparation);

/* As of the last collection. */
bool preparation_is_done(const struct preparation *preparation);

/* Works and collects on all threads: for so many seconds, for as long as `is_waiting` says that the
 * search could not start anyway, and until the drivers and some target are ready. */
struct head_start {
  double seconds;
  bool (*is_waiting)(const void *context); /* or null */
  const void *context;
};

void preparation_run(struct preparation *preparation, struct head_start head_start);
