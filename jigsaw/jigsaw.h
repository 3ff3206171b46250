/* The solver: a path and queries in, changed bytes out. It knows only expressions.
 *
 * An answer depends on the path, the query and the seed alone, never on the clock, on addresses, on
 * the number of threads or on what has been compiled. Every answer has been checked by the
 * reference evaluator in protocol/expr.h. All functions may be called from several threads. */
#pragma once

#include "protocol/expr.h"
#include "support/pool.h"

struct jigsaw;

/* What one traced run showed. Every node is valid by node_is_valid, but its recorded value comes
 * from a test process and may be wrong: that may cost an answer, and nothing worse. */
struct path {
  struct exprs exprs;
  const uint8_t *input;
  size_t input_size;
  const uint8_t *pinned;         /* for each byte, whether it must stay as it is; or null */
  size_t length;                 /* the value of LENGTH; at most input_size */
  size_t min_length, max_length; /* the values that an answer may give LENGTH */
  const label_t *constraints;    /* in the order of execution; each keeps its recorded value */
  uint32_t constraint_count;
};

/* Asks for an input that gives `label` the value `value` (or any other, if `differs`), and keeps
 * the first `prefix` constraints. */
struct query {
  label_t label;
  uint32_t prefix;
  uint64_t value;
  bool differs;
  bool use_z3;    /* ask Z3 if the cheap stages neither solve nor refute it */
  bool only_z3;   /* with use_z3: leave those stages out, to measure them */
  bool optimist;  /* failing all else, solve for `label` alone */
  uint8_t effort; /* each step above 0 multiplies the budgets by four */
};

enum answer_status {
  ANSWER_UNKNOWN,
  ANSWER_UNSATISFIABLE,
  ANSWER_SOLVED,
  ANSWER_LAST_BRANCH, /* `label` has its value, but some constraint is broken */
};

enum stage { STAGE_INVERT, STAGE_SEARCH, STAGE_Z3, STAGE_COUNT };

struct patch {
  uint32_t offset;
  uint8_t byte;
};

struct answer {
  enum answer_status status;
  enum stage stage;      /* the one that solved or refuted it */
  struct patch *patches; /* only bytes that differ; the caller frees the array */
  uint32_t patch_count;
  size_t length; /* LENGTH's value: the path's own, unless the query needs another */
  uint64_t work; /* counted, in units of about a nanosecond */
};

struct jigsaw_stats {
  uint64_t shapes_compiled;
  uint64_t interpreted_candidates, compiled_candidates;
  const char *instruction_set; /* of the compiled code: "AVX-512", "AVX2" or "SSE2" */
};

/* Queries are spread over the free threads of `pool`, which may be null. */
struct jigsaw *jigsaw_create(struct pool *pool);
void jigsaw_destroy(struct jigsaw *solver);

/* Answers queries, given in order of their prefix. Those that have not started once the answers
 * before them have used `work_limit` are left unknown, with no work. */
void jigsaw_solve(struct jigsaw *solver, const struct path *path, const struct query *queries,
                  size_t count, uint64_t seed, uint64_t work_limit, struct answer *answers);

struct jigsaw_stats jigsaw_stats(struct jigsaw *solver);
