/* Indexes the path, and shares the queries out among threads. Indexes and chains are kept between
 * calls, so that a call allocates almost nothing. */
#include "jigsaw/jigsaw.h"

#include "jigsaw/stages/chain.h"
#include "support/tuning.h"

#include <pthread.h>
#include <stdatomic.h>

struct jigsaw {
  struct pool *pool;
  struct jit *jit;
  pthread_mutex_t lock; /* guards the rest */
  VEC(struct path_index *) idle_indexes;
  VEC(struct chain *) idle_chains;
  uint64_t interpreted, compiled;
};

struct request {
  struct jigsaw *solver;
  const struct path_index *index;
  const struct query *queries;
  struct answer *answers;
  size_t count;
  uint64_t seed, work_limit;
  atomic_size_t next;
  _Atomic uint64_t work; /* of the answers that are complete */
};

struct jigsaw *jigsaw_create_with(struct pool *pool, struct jit *jit) {
  struct jigsaw *solver = xcalloc(1, sizeof *solver);
  solver->pool = pool;
  solver->jit = jit;
  pthread_mutex_init(&solver->lock, NULL);
  return solver;
}

struct jigsaw *jigsaw_create(struct pool *pool) {
  return jigsaw_create_with(pool, jit_create(instruction_set_detect(), JIT_WHEN_HOT));
}

void jigsaw_destroy(struct jigsaw *solver) {
  VEC_EACH (index, &solver->idle_indexes) {
    path_index_free(*index);
    free(*index);
  }
  VEC_EACH (chain, &solver->idle_chains)
    chain_destroy(*chain);
  VEC_FREE(&solver->idle_indexes);
  VEC_FREE(&solver->idle_chains);
  jit_destroy(solver->jit);
  pthread_mutex_destroy(&solver->lock);
  free(solver);
}

static struct path_index *borrow_index(struct jigsaw *solver) {
  pthread_mutex_lock(&solver->lock);
  struct path_index *index =
      solver->idle_indexes.count ? solver->idle_indexes.items[--solver->idle_indexes.count] : NULL;
  pthread_mutex_unlock(&solver->lock);
  return index ? index : xcalloc(1, sizeof *index);
}

static void return_index(struct jigsaw *solver, struct path_index *index) {
  pthread_mutex_lock(&solver->lock);
  VEC_PUSH(&solver->idle_indexes, index);
  pthread_mutex_unlock(&solver->lock);
}

static struct chain *borrow_chain(struct jigsaw *solver) {
  pthread_mutex_lock(&solver->lock);
  struct chain *chain =
      solver->idle_chains.count ? solver->idle_chains.items[--solver->idle_chains.count] : NULL;
  pthread_mutex_unlock(&solver->lock);
  return chain ? chain : chain_create(solver->jit);
}

static void return_chain(struct jigsaw *solver, struct chain *chain) {
  struct kernels *kernels = &chain->problem.kernels;
  pthread_mutex_lock(&solver->lock);
  solver->interpreted += kernels->interpreted;
  solver->compiled += kernels->compiled;
  kernels->interpreted = kernels->compiled = 0;
  VEC_PUSH(&solver->idle_chains, chain);
  pthread_mutex_unlock(&solver->lock);
}

/* Answers queries until none is left. The work is read before a query is claimed, so it counts only
 * earlier answers, and no query is skipped that one thread alone would have answered. */
static void answer_queries(void *context, size_t task) {
  (void)task;
  struct request *request = context;
  struct chain *chain = NULL;
  while (atomic_load(&request->work) < request->work_limit) {
    size_t i = atomic_fetch_add(&request->next, 1);
    if (i >= request->count) break;
    if (!chain) chain = borrow_chain(request->solver);
    request->answers[i] = chain_answer(chain, request->index, request->queries[i], request->seed);
    atomic_fetch_add(&request->work, request->answers[i].work);
  }
  if (chain) return_chain(request->solver, chain);
}

void jigsaw_solve(struct jigsaw *solver, const struct path *path, const struct query *queries,
                  size_t count, uint64_t seed, uint64_t work_limit, struct answer *answers) {
  const struct answer unasked = {.status = ANSWER_UNKNOWN, .length = path->length};
  for (size_t i = 0; i < count; i++)
    answers[i] = unasked;
  if (!count || !work_limit) return;

  struct path bounded = *path;
  bounded.min_length = MIN(path->min_length, path->length);
  bounded.max_length = MAX(path->max_length, path->length);
  struct path_index *index = borrow_index(solver);
  uint64_t index_work = path_index_build(index, &bounded, queries, count);
  struct request request = {solver, index, queries, answers, count, seed, work_limit, 0, 0};
  pool_for(count > 1 ? solver->pool : NULL, MIN(count, SOLVER_MAX_THREADS), answer_queries,
           &request);
  return_index(solver, index);

  /* Several threads may have got further than one would have. */
  uint64_t work = 0;
  for (size_t i = 0; i < count; i++) {
    if (work >= work_limit) {
      free(answers[i].patches);
      answers[i] = unasked;
    }
    work += answers[i].work;
  }
  /* The work of indexing is divided among the answers. It does not count against the limit, so that
   * a long path still gets some answers. */
  size_t answered = 0;
  while (answered < count && answers[answered].work)
    answered++;
  for (size_t i = 0; i < answered; i++)
    answers[i].work += index_work / answered;
}

struct jigsaw_stats jigsaw_stats(struct jigsaw *solver) {
  struct jigsaw_stats stats = {.shapes_compiled = jit_compiled_count(solver->jit),
                               .instruction_set = instruction_set_name(jit_set(solver->jit))};
  pthread_mutex_lock(&solver->lock);
  stats.interpreted_candidates = solver->interpreted;
  stats.compiled_candidates = solver->compiled;
  pthread_mutex_unlock(&solver->lock);
  return stats;
}
