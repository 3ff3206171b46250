/* The threads that run test programs, each with an executor of its own. */
#pragma once

#include "engine/execute/executor.h"
#include "support/pool.h"

struct executors {
  const struct sandbox *sandbox;
  struct pool *pool;
  size_t count;
  struct executor **all;
};

struct executors executors_start(const struct sandbox *sandbox, size_t count);

/* Ends the threads, and every test process. */
void executors_stop(struct executors *executors);

/* The calling thread's. */
static inline struct executor *executors_current(const struct executors *executors) {
  return executors->all[pool_thread()];
}
