/* The scheduler decides which target is worked on next, and how. Each way of working on each target
 * is an arm, as of a multi-armed bandit. Arms share the work by stride scheduling: each has a
 * virtual clock, which advances by its work divided by the root of its recent reward, and the arm
 * whose clock is furthest behind goes next. */
#pragma once

#include "engine/search/hard_branches.h"
#include "engine/search/task.h"

struct arm {
  double clock;
  double reward, work; /* recent ones: both decay as the arm works */
};

/* The arms of one queue, for TASK_SOLVE and TASK_MUTATE. */
struct queue_arms {
  struct arm arms[2];
};

struct scheduler {
  struct corpus *corpus;
  const struct hard_branches *hard_branches;
  const struct sites *sites;
  struct queue_arms *queues; /* for each of the corpus's */
  struct arm deep_solving;   /* one for all targets */
  double clock;
  bool solves, mutates, is_steered;
};

struct turn {
  enum task_kind kind;
  struct queue *queue;
  struct hard_branch *hard_branch; /* for TASK_DEEP_SOLVE */
  struct arm *arm;                 /* null for TASK_SEED, which goes before all arms */
  double advance;                  /* of the arm's clock, on an estimate of the work */
};

struct scheduler scheduler_create(const struct search_options *options, struct corpus *corpus,
                                  const struct hard_branches *hard_branches,
                                  const struct sites *sites);
void scheduler_free(struct scheduler *scheduler);

/* For a queue that the corpus has gained since. */
void scheduler_add(struct scheduler *scheduler, const struct queue *queue);

/* False if there is no queue. */
bool scheduler_next(struct scheduler *scheduler, struct turn *turn);

/* Accounts for a turn that is over. `reward` is in the units of corpus_add_find. */
void scheduler_settle(struct scheduler *scheduler, const struct turn *turn, double work,
                      double reward);
