/* Keeps track of the goals that are still to be reached, mostly boundaries, and chooses what to ask
 * the solver about a trace in order to reach them. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "engine/search/answers.h"
#include "support/table.h"

/* All zero has none. Any number of threads may plan at once, while none changes it. */
struct open_goals {
  struct table keys;  /* 1 while a goal is open */
  struct table lines; /* for a line of a function, how many are near it */
  struct table tries; /* for a comparison, and for one in a context: how often it was asked about */
  size_t count;
  bool has_others; /* one that is no boundary has been opened */
};

/* The site is one of the coverage variant. Nothing happens if its goal is so already. */
void open_goals_set(struct open_goals *open, struct sites *sites, uint32_t site, bool is_open);
void open_goals_free(struct open_goals *open);

struct boundary_plan {
  struct path_queries asked;
  /* For each query, the key of the direction that it aims at; 0 if it is for a boundary. No case is
   * stored for what the suite reaches, so an answer of this kind may be the only seed for some
   * code. */
  VEC(uint64_t) steps;
  VEC(uint64_t) tries;
};

/* `sites` are those of the instrumented variant. */
struct boundary_plan boundary_plan_make(const struct open_goals *open, const struct sites *sites,
                                        const struct input *input, const struct trace_copy *trace);

/* Counts its tries, and frees it. */
void boundary_plan_finish(struct boundary_plan *plan, struct open_goals *open);
