/* Chooses what to ask the solver about a trace. Directions that no run has taken come first; a site
 * is asked about less and less as it goes on resisting, and in a loop only a few of its turns are.
 */
#pragma once

#include "engine/search/task.h"

enum purpose {
  PURPOSE_UNTAKEN, /* a direction that no run has taken */
  PURPOSE_MATCH,   /* progress that no counter may show, such as one more byte of a keyword */
  PURPOSE_VARIETY, /* a known direction in a new context, or another value */
  PURPOSE_FAULT,
};

struct aim {
  uint32_t site;
  enum purpose purpose;
  bool is_direction; /* the site has a counter */
};

struct plan {
  VEC(label_t) constraints;
  VEC(struct query) queries;
  VEC(struct aim) aims; /* one for each query */
};

/* Also notes in the task which bytes the chosen branches read. */
struct plan queries_plan(struct task *task, struct trace_copy *trace);
void plan_free(struct plan *plan);
