/* The solver: a path and queries in, changed bytes out. It knows only expressions.
 *
 * An answer depends on the path, the query and the seed alone, never on the clock, on addresses, on
 * the number of threads or on what has been compiled. Every answer has been checked by the
 * reference evaluator in protocol/expr.h. All functions may be called from several threads. */
#pragma once

#include "jigsaw/core/query.h"
#include "support/pool.h"

struct jigsaw;
struct jit;

struct jigsaw_stats {
  uint64_t shapes_compiled; /* normalized expressions that the JIT has compiled */
  uint64_t interpreted_candidates, compiled_candidates;
  const char *instruction_set; /* of the compiled code: "AVX-512", "AVX2" or "SSE2" */
};

/* Queries are spread over the free threads of `pool`, which may be null. */
struct jigsaw *jigsaw_create(struct pool *pool);
/* For tests and benchmarks that choose how expressions are evaluated, which changes no answer. The
 * solver takes `jit` over, and destroys it. */
struct jigsaw *jigsaw_create_with(struct pool *pool, struct jit *jit);
void jigsaw_destroy(struct jigsaw *solver);

/* Answers queries, given in order of their prefix. Those that have not started once the answers
 * before them have used `work_limit` are left unknown, with no work. */
void jigsaw_solve(struct jigsaw *solver, const struct path *path, const struct query *queries,
                  size_t count, uint64_t seed, uint64_t work_limit, struct answer *answers);

struct jigsaw_stats jigsaw_stats(struct jigsaw *solver);
