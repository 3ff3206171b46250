/* The plan and the results of a TASK_FAIL. */
#pragma once

#include "engine/corpus/feedback.h"
#include "engine/execute/target.h"
#include "model/failure.h"
#include "support/tuning.h"

/* A run under the sanitizers costs a hundred of the others, so each program has several turns. */
enum failure_turn {
  TURN_FOR_COVERAGE, /* places that no program has had; new branches and crashes are examined */
  TURN_FOR_PATHS,    /* the same, and each error path is examined once */
  TURN_THOROUGH,     /* all its places, and more of their calls; paths are examined from each */
  TURN_COUNT
};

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
  enum failure_turn turn;
  struct feedback feedback; /* for the coverage variant; its contexts are what has been tried */

  /* The results. */
  size_t finished; /* so many of the programs; those with no place at all are now null */
  uint64_t runs;
  VEC(struct reaction_seen) reactions;
  VEC(struct failure_find) finds;
};
