/* A task is a few milliseconds of work on one target, done by one thread. It reads only its plan,
 * and writes only its own results, which search.c then merges into the corpus. */
#pragma once

#include "engine/corpus/corpus.h"
#include "engine/discover/preparation.h"
#include "engine/execute/trace_copy.h"
#include "engine/search/budgets.h"
#include "engine/search/differences/work.h"
#include "engine/search/failures/work.h"
#include "engine/search/options.h"
#include "engine/search/sequences/vocabulary.h"
#include "engine/triage/triage.h"
#include "jigsaw/jigsaw.h"
#include "support/rng.h"

enum task_kind {
  TASK_SOLVE,      /* trace an entry, and ask the solver's cheap stages about many branches */
  TASK_MUTATE,     /* change several entries at random */
  TASK_DEEP_SOLVE, /* trace an entry, and spend more effort, with Z3, on one hard branch */
  TASK_SEED,       /* run candidates that come from outside the search */
  TASK_FAIL,       /* make the allocations and I/O of some programs fail */
  TASK_COMPARE,    /* run some programs at two revisions */
  TASK_PREPARE,    /* go on finding inputs, and making their targets ready */
  TASK_TRIAGE,     /* reach a verdict on a pending fault or a slow candidate */
};

/* A candidate that passed even a wider limit on time or memory. */
struct slow_candidate {
  struct target *target;
  struct bytes bytes;
  uint64_t loop; /* from hangs_loop_key */
  bool was_triaged;
};

/* What a thread keeps from one task to the next, to save allocating it. */
struct task_buffers {
  struct trace_copy trace;
  struct candidates candidates, recounted;
  struct hit *hits; /* of a run, while another is made */
};

/* What is the same for all tasks of a search. */
struct task_context {
  const struct search_options *options;
  const struct executors *executors;
  const struct triage_options *triage;
  const struct sites *sites;       /* of the instrumented variant */
  const enum proximity *proximity; /* of each of those */
  const struct comparer *comparer; /* or null */
  struct preparation *preparation;
  struct jigsaw *solver;
  VEC(struct vocabulary) vocabularies; /* one for each driver */
  struct task_buffers *buffers;        /* for each thread */
};

struct parent {
  struct entry *entry;
  fields_t fields;    /* a view of the entry's, as they were */
  struct shape shape; /* likewise */
  uint64_t work;      /* a result: what was spent on it */
  bool is_to_reduce;  /* for this site of the frontier: */
  uint32_t site;
};

struct task {
  const struct task_context *context;

  /* The plan. */
  enum task_kind kind;
  struct target *target;
  struct feedback feedback;
  struct rng rng;
  uint64_t max_runs, max_work;
  struct budgets budgets;
  double deadline;
  bool in_place, traces_in_place, recounts;
  struct parent parents[TASK_MAX_PARENTS];     /* the entries to trace or mutate */
  const struct bytes *donors[TASK_MAX_DONORS]; /* to splice from */
  const struct token *tokens;
  const struct fragment *fragments;
  tokens_t words;                      /* a view of the family's */
  const struct vocabulary *vocabulary; /* for a driver's target */
  const struct bytes *seeds[TASK_MAX_SEEDS];
  const struct entry *backlog[TASK_MAX_BACKLOG]; /* to run under the sanitizers afterwards */
  size_t parent_count, donor_count, token_count, fragment_count, seed_count, backlog_count;
  uint32_t traces; /* how often its entry has been traced before */
  struct trace_window window;
  bool limits_sites;    /* in its trace */
  bool asks_of_padding; /* alone, as the rest has just been asked about */
  uint32_t focus;       /* for TASK_DEEP_SOLVE, the site of the hard branch */
  uint8_t effort;       /* and the solver's effort */

  const struct bytes *basis; /* that the candidates at hand were made from; or null */

  /* The results. */
  uint64_t work, forks;
  struct stats stats;
  VEC(struct find) finds;
  VEC(struct partial) partials;
  VEC(struct slow_candidate) slow_candidates;
  VEC(struct token) new_tokens;
  VEC(uint32_t) hard_sites; /* that the solver neither reached nor showed to be out of reach */
  VEC(struct loss) losses;
  fields_t fields;    /* of the traced entry */
  struct shape shape; /* likewise */
  bool is_cut_short;  /* likewise */
  uint8_t paddings;   /* likewise */
  faults_t faults;
  VEC(struct bytes) boundary_answers; /* for both revisions to run */

  struct failure_work failures;   /* the plan and results of a TASK_FAIL */
  struct compare_work comparison; /* and of a TASK_COMPARE */
  struct preparation_slice slice; /* the plan of a TASK_PREPARE */
  struct fault triaged; /* and of a TASK_TRIAGE; a slow candidate has only its bytes there */
};

/* Whether it has runs, work and time left. */
bool task_has_room(const struct task *task);

/* Makes the child fit the input and adds it to the thread's candidates, aimed at that site. False
 * if it cannot fit, the batch is full, or the task has no run left for it. */
bool task_add_candidate(const struct task *task, struct bytes *child, uint32_t site);

/* The work of a run in place of a candidate of that size. */
uint64_t task_work_of_result(const struct task *task, const struct run_result *result, size_t size);

/* For a stage that has a budget: takes a reading before it, and then charges the
 * budget. With --time that is by the clock, since a slow run can take far longer than its count
 * says. */
uint64_t task_meter(const struct task *task);
void task_charge(struct task *task, enum budget budget, uint64_t reading);

/* Whether there is a direction that no run has taken among the next few sites of the file, or so
 * many before. Sites are numbered as a function's code flows. */
bool task_has_untaken_near(const struct task *task, uint32_t site, uint32_t before);

/* Adds an answer of the solver's to its work and statistics. */
void task_count_answer(struct task *task, const struct answer *answer);

/* Frees all of its results but the faults. */
void task_free_results(struct task *task);

static inline struct executor *task_executor(const struct task *task) {
  return executors_current(task->context->executors);
}

static inline struct task_buffers *task_buffers(const struct task *task) {
  return &task->context->buffers[pool_thread()];
}
