/* TASK_FAIL: lists the places at which some programs of one target can fail, and fails them one at
 * a time. These runs are of the coverage variant, which is quick. Those that take an error path for
 * the first time go on to the sanitizers. */
#pragma once

#include "engine/corpus/feedback.h"
#include "engine/execute/target.h"
#include "model/failure.h"
#include "support/tuning.h"

struct task;

/* How the library reacted at one of its calls. */
struct reaction_seen {
  uint64_t call; /* a hash */
  enum resource resource;
  enum reaction reaction;
  bool is_new; /* the call is C++'s new */
};

/* A program with a failure that adds coverage. */
struct failure_find {
  struct bytes bytes;
  struct failure failure;
};

struct failure_work {
  /* The plan. */
  const struct bytes *programs[FAILURE_TASK_PROGRAMS];
  size_t program_count;
  bool is_thorough; /* try the places that other programs have had too, and more of their calls */
  struct feedback feedback; /* for the coverage variant; its contexts are what has been tried */

  /* The results. */
  size_t finished; /* so many of the programs; the rest need another task */
  uint64_t runs;
  VEC(struct reaction_seen) reactions;
  VEC(struct failure_find) finds;
};

void failure_task_run(struct task *task);
