/* Fills in a task's plan from the turn that the scheduler gave it: which entries to work on, and
 * how much work and how many runs it may take. */
#pragma once

#include "engine/search/frontier.h"
#include "engine/search/scheduler.h"

/* How the tasks of one target have gone so far. */
struct target_effort {
  uint64_t runs, traces;
  double seconds;
  uint64_t runs_in_place, forks; /* tried in place, and those of them that needed a fork */
  /* How many times longer its work takes than the estimate says, as when a test spends its time in
   * libc or on files. It comes from the clock, so with --runs it must play no part. */
  double slowness;
};

struct target_effort target_effort_at_start(const struct target *target);
void target_effort_add(struct target_effort *effort, const struct task *task, double seconds);

/* The task has its context, generator, feedback and budgets already. `runs_left` matters only with
 * --runs. */
void plan_task(struct task *task, const struct turn *turn, const struct target_effort *effort,
               uint64_t runs_left);

/* Gives a task that mutates some of its parents from the frontier. */
void plan_frontier(struct task *task, struct frontier *frontier, const struct corpus *corpus,
                   uint64_t runs_left);
