/* The plan and the results of a TASK_COMPARE. */
#pragma once

#include "engine/compare/comparer.h"
#include "engine/corpus/feedback.h"
#include "engine/search/differences/mutants.h"

/* A program that takes a new path through changed code. */
struct reaching_program {
  struct bytes bytes;
  uint64_t cost;
  VEC(uint32_t) markers; /* that it passes */
};

struct compare_work {
  /* The plan. */
  const struct comparer *comparer;
  const struct bytes *programs[COMPARE_TASK_PROGRAMS];
  size_t program_count;
  bool mutates;
  const tokens_t *tokens;
  const struct observers *observers; /* for a driver's target */
  struct feedback feedback;          /* for the coverage variant, of runs that reach a hunk */
  struct table noise;                /* as in a key_filter, with the input's id for the seed */
  struct table smallest;             /* for a suspect_key, the size of its suspect plus 1 */

  /* The results. */
  size_t finished; /* so many of the programs, unless it mutates */
  uint64_t runs;
  hunk_set_t reached;
  bool is_lost; /* the base does not reach the input */
  VEC(struct reaching_program) reaching;
  suspects_t suspects;
  VEC(uint64_t) noisy; /* keys for `noise` */
};
