/* A hard branch is one that the solver's cheap stages could neither flip nor show to be fixed. Each
 * is remembered with an entry that comes to it, for TASK_DEEP_SOLVE. */
#pragma once

#include "engine/corpus/corpus.h"
#include "protocol/trace.h"

struct hard_branch {
  uint32_t site;              /* of the direction that has not been taken */
  uint32_t deep_solves;       /* tried on it so far */
  uint64_t count;             /* of the queries that failed */
  struct entry *entry;        /* a recent and cheap one that comes to it */
  struct trace_window window; /* through which that showed it */
};

/* All zero is an empty one. */
struct hard_branches {
  VEC(struct hard_branch) all;
  struct table index_of; /* for a site, an index plus 1 */
};

void hard_branches_add(struct hard_branches *branches, uint32_t site, struct entry *entry,
                       struct trace_window window);

/* The one that most deserves another try, or null. It has much code behind it, few tries so far and
 * a cheap entry, and no run has taken it since. */
struct hard_branch *hard_branches_next(const struct hard_branches *branches,
                                       const struct corpus *corpus, const struct sites *sites);

void hard_branches_free(struct hard_branches *branches);
