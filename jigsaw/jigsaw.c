/* The solver's entry: surveys the path, and shares the queries out among threads. Surveys and
 * chains are borrowed from the solver and given back, so that a call allocates next to nothing. */
#include "jigsaw/jigsaw.h"

#include "jigsaw/chain.h"
#include "jigsaw/options.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_TASKS = 64 };

struct jigsaw {
  struct pool *pool;
  struct jit *jit;
  pthread_mutex_t lock; /* guards the rest */
  VEC(struct survey *) idle_surveys;
  VEC(struct chain *) idle_chains;
  uint64_t interpreted, compiled;
};

struct call {
  struct jigsaw *solver;
  const struct survey *survey;
  const struct query *queries;
  struct answer *answers;
  size_t count;
  uint64_t seed, work_limit;
  atomic_size_t next;
  _Atomic uint64_t work; /* of the answers that are complete */
};

struct jigsaw *jigsaw_create_with(struct pool *pool, enum instruction_set set,
                                  enum jit_policy policy) {
  struct jigsaw *solver = xcalloc(1, sizeof *solver);
  solver->pool = pool;
  solver->jit = jit_create(set, policy);
  pthread_mutex_init(&solver->lock, NULL);
  return solver;
}

struct jigsaw *jigsaw_create(struct pool *pool) {
  return jigsaw_create_with(pool, instruction_set_detect(), JIT_WHEN_HOT);
}

void jigsaw_destroy(struct jigsaw *solver) {
  VEC_EACH (survey, &solver->idle_surveys) {
    survey_free(*survey);
    free(*survey);
  }
  VEC_EACH (chain, &solver->idle_chains)
    chain_destroy(*chain);
  VEC_FREE(&solver->idle_surveys);
  VEC_FREE(&solver->idle_chains);
  jit_destroy(solver->jit);
  pthread_mutex_destroy(&solver->lock);
  free(solver);
}

static struct survey *borrow_survey(struct jigsaw *solver) {
  pthread_mutex_lock(&solver->lock);
  struct survey *survey =
      solver->idle_surveys.count ? solver->idle_surveys.items[--solver->idle_surveys.count] : NULL;
  pthread_mutex_unlock(&solver->lock);
  return survey ? survey : xcalloc(1, sizeof *survey);
}

static void return_survey(struct jigsaw *solver, struct survey *survey) {
  pthread_mutex_lock(&solver->lock);
  VEC_PUSH(&solver->idle_surveys, survey);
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
  struct call *call = context;
  struct chain *chain = NULL;
  while (atomic_load(&call->work) < call->work_limit) {
    size_t i = atomic_fetch_add(&call->next, 1);
    if (i >= call->count) break;
    if (!chain) chain = borrow_chain(call->solver);
    call->answers[i] = chain_answer(chain, call->survey, call->queries[i], call->seed);
    atomic_fetch_add(&call->work, call->answers[i].work);
  }
  if (chain) return_chain(call->solver, chain);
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
  struct survey *survey = borrow_survey(solver);
  uint64_t survey_work = survey_take(survey, &bounded, queries, count);
  struct call call = {solver, survey, queries, answers, count, seed, work_limit, 0, 0};
  pool_for(count > 1 ? solver->pool : NULL, MIN(count, MAX_TASKS), answer_queries, &call);
  return_survey(solver, survey);

  /* Several threads may have got further than one would have. */
  uint64_t work = 0;
  for (size_t i = 0; i < count; i++) {
    if (work >= work_limit) {
      free(answers[i].patches);
      answers[i] = unasked;
    }
    work += answers[i].work;
  }
  /* The survey is shared out among the answers. It is no part of the limit, so that a long path
   * still gets some. */
  size_t answered = 0;
  while (answered < count && answers[answered].work)
    answered++;
  for (size_t i = 0; i < answered; i++)
    answers[i].work += survey_work / answered;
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
