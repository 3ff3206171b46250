/* A task is a few milliseconds of work on one input, done by one thread. It reads only what it was
 * handed and writes only to itself. Work is counted, in units of about a nanosecond. */
#pragma once

#include "engine/execute/trace_copy.h"
#include "engine/judge/verdict.h"
#include "engine/search/changes.h"
#include "engine/search/knowledge.h"
#include "engine/search/rations.h"
#include "jigsaw/jigsaw.h"
#include "support/rng.h"

/* Bytes of a candidate that one of its branches reads as a number. */
struct field {
  uint32_t offset, size;
};

typedef VEC(struct field) fields_t;

enum {
  TOKEN_MAX_BYTES = 23,
  TASK_MAX_PARENTS = 8,
  TASK_MAX_DONORS = 8,
  TASK_MAX_SEEDS = 64,
  TASK_MAX_BACKLOG = 4
};

/* Bytes that the solver put in, and that led somewhere new. */
struct token {
  uint8_t size, bytes[TOKEN_MAX_BYTES];
};

/* A candidate that is worth changing further. Tasks may read `bytes` and `cost`, which are fixed.
 */
struct entry {
  struct bytes bytes;
  uint64_t cost;
  struct input *input;
  fields_t fields;      /* from its first trace */
  uint32_t cheapest_at; /* how many sites no cheaper entry passes */
  uint32_t traces;
  uint64_t mutated;       /* work spent on mutating it */
  enum nearness nearness; /* how near it comes to what --diff shows changed */
  bool promising;         /* it took a new direction, or a far cheaper way to a known one */
  bool unchecked;         /* it has yet to run under the sanitizers */
  bool is_step;           /* it is only to be traced, once */
};

/* A candidate that took the program somewhere new in a fresh process. */
struct find {
  struct bytes bytes;
  uint64_t cost;
  VEC(struct hit) hits;
  bool unchecked;
  uint32_t recount_gain; /* if that alone makes it new; see recount.h */
};

/* A candidate that passed even a wider limit on time or memory. */
struct overrun {
  struct input *input;
  struct bytes bytes;
  uint64_t loop; /* from loops_key */
};

struct seed {
  struct input *input;
  const struct bytes *bytes;
  bool is_stored; /* as a case, for its coverage */
};

enum task_kind {
  TASK_SOLVE,  /* trace an entry, and ask the cheap stages about many branches */
  TASK_MUTATE, /* change several entries at random */
  TASK_INSIST, /* trace an entry, and ask everything about one site that has resisted */
  TASK_SEED,   /* run candidates that were given */
};

/* What a thread keeps from one task to the next, to save allocating it. */
struct task_tools {
  struct trace_copy trace;
  struct candidates candidates, recounted;
};

struct task {
  const struct workspace *workspace;
  struct jigsaw *solver;
  struct task_tools *tools; /* for each thread */

  /* The plan. */
  enum task_kind kind;
  struct input *input;
  struct knowledge knowledge;
  struct rng rng;
  uint64_t max_runs, max_work;
  struct rations rations;
  double deadline;
  bool in_place, recounts;
  struct parent {
    struct entry *entry;
    fields_t fields; /* a view of the entry's, as they were */
    uint64_t work;   /* a result: what was spent on it */
  } parents[TASK_MAX_PARENTS];
  const struct bytes *donors[TASK_MAX_DONORS];
  const struct token *tokens;
  struct seed seeds[TASK_MAX_SEEDS];
  const struct entry *backlog[TASK_MAX_BACKLOG]; /* to run under the sanitizers */
  size_t parent_count, donor_count, token_count, seed_count, backlog_count;
  uint32_t traces; /* how often its entry has been traced before */
  uint32_t focus;  /* the site to insist on */
  uint8_t effort;

  /* The results. */
  uint64_t work, forks;
  struct stats stats;
  VEC(struct find) finds;
  VEC(struct bytes) steps; /* not new, but one comparison further: worth a trace */
  VEC(struct overrun) overruns;
  VEC(struct token) new_tokens;
  VEC(uint32_t) resisted; /* sites that were neither reached nor shown out of reach */
  VEC(struct loss) losses;
  fields_t fields;
  suspects_t suspects;
};

void task_solve(struct task *task);
void task_mutate(struct task *task);
void task_seed(struct task *task);

/* Follows each of those. */
void task_check_backlog(struct task *task);

void task_free_results(struct task *task);

/* Whether there is work for task_seed in the unchanged input, which must then be its first seed. */
bool task_wants_original(const struct input *input);

/* For those three: */

bool task_has_room(const struct task *task);

void task_spend(struct task *task, enum chore chore, uint64_t work);

/* Runs the thread's candidates, and looks into each that is new or faulty. Leaves their results. */
void task_run_candidates(struct task *task, struct candidates *candidates);

/* Makes a candidate a find, new or not, if it runs normally in a fresh process. */
void task_keep(struct task *task, const struct bytes *candidate);

/* Runs a candidate in the sanitizer variant. */
void task_check(struct task *task, enum chore chore, const struct bytes *candidate, uint64_t cost,
                bool find_leaks);

static inline struct task_tools *task_tools(const struct task *task) {
  return &task->tools[pool_thread()];
}
