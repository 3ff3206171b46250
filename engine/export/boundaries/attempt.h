/* Tries the neighbours of one seed: the solver's answers, and the seed at other lengths. It changes
 * nothing that other attempts read. */
#pragma once

#include "engine/export/boundaries/queries.h"
#include "engine/export/options.h"

struct neighbour {
  struct bytes bytes;
  uint64_t distance; /* from its seed */
  size_t order;      /* in which it was made */
  /* The rest is set only if it ends normally and shows no fault. */
  site_list_t goals; /* that are open, and that it reaches better than any before it */
  bool ends_well;    /* see goals.h */
};

/* An answer that takes a new direction, whose key this has. */
struct step_seed {
  struct bytes bytes;
  uint64_t key;
};

/* What the attempts so far have found. */
struct boundary_search {
  const struct export_options *options;
  struct jigsaw *solver;
  struct open_goals open;
  struct table holders; /* for a goal's key, the number of the case that reaches it best */
  struct table passed;  /* the keys of the goals that a given seed without a fault reaches */
};

struct attempt {
  const struct boundary_search *search;
  struct target *target;
  const struct bytes *seed;
  uint64_t max_work;
  bool is_step; /* the seed is no case yet */

  /* The results. */
  bool seed_has_fault;
  uint64_t work;
  site_list_t seed_sites; /* that are not in `passed` */
  struct boundary_plan plan;
  VEC(struct neighbour) neighbours;
  VEC(struct step_seed) steps;
};

void attempt_run(struct attempt *attempt);
void attempt_free(struct attempt *attempt);
