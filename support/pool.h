/* The threads that do all work, so that --jobs bounds the cores in use, the solver's included. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct pool;

/* The caller owns a job, and keeps it in place from pool_submit until pool_wait returns. */
struct job {
  void (*run)(void *context);
  void *context;
  double deadline;  /* the pool's: that of the thread that submitted it */
  struct job *next; /* the pool's */
  bool done;        /* the pool's */
};

struct pool *pool_create(unsigned threads);
void pool_destroy(struct pool *pool);

/* Jobs start in the order of their submission. */
void pool_submit(struct pool *pool, struct job *job);
/* Not for use inside a job. */
void pool_wait(struct pool *pool, struct job *job);

/* Calls `run` for each index below `count`, on whichever threads are free, and returns when all
 * calls have. Inside a job the calling thread takes part; with a null pool it does them all. */
void pool_for(struct pool *pool, size_t count, void (*run)(void *context, size_t index),
              void *context);

/* The number of the calling thread among the pool's; 0 for any other thread. */
unsigned pool_thread(void);
