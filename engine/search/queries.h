/* Chooses what to ask the solver about a trace. Directions that no run has taken come first; a site
 * is asked about less and less as the solver goes on failing at it, and of a branch in a loop only
 * a few occurrences are.
 */
#pragma once

#include "engine/search/answers.h"
#include "engine/search/task.h"

enum purpose {
  PURPOSE_UNTAKEN, /* a direction that no run has taken */
  PURPOSE_MATCH,   /* progress that no counter may show, such as one more byte of a keyword */
  PURPOSE_VARIETY, /* a known direction in a new context, or another value */
  PURPOSE_FAULT,
  PURPOSE_BOUNDARY, /* a value on or beside that of a comparison in changed code */
};

struct aim {
  uint32_t site;
  enum purpose purpose;
  bool is_direction; /* the site has a counter */
  bool shows_keys;   /* it leads to the other side of a key in a tree or a sorted table */
};

struct query_plan {
  struct path_queries asked;
  VEC(struct aim) aims; /* one for each query */
};

/* Also notes in the task which bytes the chosen branches read. */
struct query_plan queries_plan(struct task *task, struct trace_copy *trace);
void query_plan_free(struct query_plan *plan);

/* The constant that a condition compares with for equality, mixed into a hash; or 0. */
uint64_t queries_hash_equality(const struct exprs *exprs, const struct node *node);
