/* Keeps the pool's threads busy with tasks. Each task has a slot from its planning until it has
 * been merged. Tasks run at the same time, but only one is planned or merged at any moment. */
#pragma once

#include "support/pool.h"

struct dispatch {
  struct pool *pool;
  size_t threads;
  /* Tasks are then planned some way ahead and merged in that order, so each plan sees the same
   * state however threads race. Otherwise a thread plans its next task when it is free, from all
   * that is known by then, which wastes less work on what another task has already found. */
  bool repeatable;
  bool (*plan)(void *context, size_t slot); /* false if there is nothing to do now */
  void (*run)(void *context, size_t slot);
  void (*merge)(void *context, size_t slot);
  void *context;
};

/* Slots are numbered below this. */
size_t dispatch_slots(const struct dispatch *dispatch);

/* Returns when no task is under way and none can be planned. Not for use inside a job. */
void dispatch_run(const struct dispatch *dispatch);
