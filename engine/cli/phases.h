/* The phases of a subcommand, which its main thread goes through one after the other. Each is shown
 * as progress, and under --total-time may take only a part of the time that is left. */
#pragma once

#include "support/alloc.h"
#include "support/pool.h"

#include <stdatomic.h>

/* Ends the last phase. `name` must outlive the command. */
void phase_begin(const char *name, double part);
void phase_end(void);

/* Ends a phase that is meant to take all the time that it gets. */
void phase_end_in_full(void);

/* A phase that one of the pool's threads runs, beside those of the main thread. */
struct background {
  const char *name;
  struct job job; /* the caller fills in its function and context */
  struct job wrapper;
  struct pool *pool;
  atomic_bool is_running;
  bool was_cut;
  double seconds; /* that it ran for */
};

void background_start(struct background *background, struct pool *pool, double part);
/* Ends the main thread's phase, and shows this one until it is over. */
void background_wait(struct background *background);

/* Adds one warning if --total-time has cut any phase short. */
void phases_warn_of_cuts(strings_t *warnings);
