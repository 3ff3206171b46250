/* A query is solved in rounds. The first solves for its label alone. The trial then names the
 * constraints that this candidate breaks, and they join the next round; so a problem holds only the
 * dependent constraints that matter, which are usually few. Refuting a part refutes the whole. */
#include "jigsaw/chain.h"

#include "jigsaw/stages.h"
#include "support/hash.h"

enum {
  MAX_EFFORT = 8,
  NODE_LIMIT = 1000, /* in a problem, at the least effort */
  MAX_NODE_LIMIT = 1 << 16,
  BUDGET = 750000, /* for all rounds, at the least effort */
  Z3_BUDGET = 50000000,
  MIN_ROUNDS = 3,
  MIN_BROKEN = 8, /* a round adds this many constraints, plus as many as it had */
};

/* From cheap to dear. */
static const struct link {
  enum verdict (*solve)(struct problem *problem);
  enum stage stage;
} links[] = {
    {stage_narrow, STAGE_INVERT},    {stage_invert, STAGE_INVERT}, {stage_enumerate, STAGE_SEARCH},
    {stage_spare, STAGE_INVERT},     {stage_cases, STAGE_INVERT},  {stage_descend, STAGE_SEARCH},
    {stage_eliminate, STAGE_SEARCH}, {stage_sample, STAGE_SEARCH}, {stage_z3, STAGE_Z3},
};

struct chain *chain_create(struct jit *jit) {
  struct chain *chain = xcalloc_aligned(_Alignof(struct chain), sizeof *chain);
  chain->problem.kernels.jit = jit;
  return chain;
}

void chain_destroy(struct chain *chain) {
  trial_free(&chain->trial);
  slice_free(&chain->slice);
  problem_free(&chain->problem);
  free(chain);
}

static enum verdict run_links(struct problem *problem, const struct query *query,
                              enum stage *dearest) {
  enum verdict verdict = VERDICT_UNKNOWN;
  enum stage last = STAGE_INVERT;
  for (size_t i = 0; i < COUNT_OF(links) && verdict == VERDICT_UNKNOWN; i++) {
    if (links[i].stage == STAGE_Z3 ? !query->use_z3 : query->only_z3) continue;
    verdict = links[i].solve(problem);
    last = links[i].stage;
  }
  *dearest = MAX(*dearest, last);
  return verdict == VERDICT_UNSATISFIABLE && !problem->exact ? VERDICT_UNKNOWN : verdict;
}

static void put_on_trial(struct chain *chain) {
  const struct problem *problem = &chain->problem;
  const uint32_t *numbers = chain->trial.survey->byte_numbers.items;
  for (size_t i = 0; i < problem->variables.count; i++)
    trial_set_byte(&chain->trial, numbers[problem->variables.items[i].offset],
                   problem_get(problem, i));
}

/* The work of trials goes straight into the answer. It must not count against the budget, since it
 * varies a little with the other queries of the call. */
static enum verdict solve(struct chain *chain, const struct survey *survey,
                          const struct query *query, struct answer *answer) {
  struct problem *problem = &chain->problem;
  struct slice *slice = &chain->slice;
  trial_reset(&chain->trial, survey);
  slice->kept.count = 0;
  uint64_t value = survey->nodes.items[query->label].value;
  if ((value == query->value) != query->differs) return VERDICT_SOLVED;
  if (survey->nodes.items[query->label].fixed_from <= query->prefix ||
      query->value > width_mask(survey->path->exprs.nodes[query->label].width))
    return VERDICT_UNSATISFIABLE;

  uint64_t deadline = problem_deadline(problem, query->use_z3 ? Z3_BUDGET : BUDGET);
  size_t limit = MIN((size_t)NODE_LIMIT << 2 * (problem->effort + query->use_z3), MAX_NODE_LIMIT);
  for (unsigned round = 0; round < MIN_ROUNDS || problem->work < deadline; round++) {
    slice_cut(slice, &chain->trial, query, limit, problem);
    enum verdict verdict = run_links(problem, query, &answer->stage);
    if (verdict != VERDICT_SOLVED) return verdict;
    problem_minimise(problem);
    put_on_trial(chain);
    if (trial_run(&chain->trial, query, MIN_BROKEN + slice->kept.count, &answer->work))
      return VERDICT_SOLVED;
    size_t before = slice->kept.count;
    VEC_EACH (label, &chain->trial.broken)
      slice_keep(slice, *label);
    if (slice->kept.count == before && round + 1 >= MIN_ROUNDS) break;
  }
  return VERDICT_UNKNOWN;
}

struct answer chain_answer(struct chain *chain, const struct survey *survey, struct query query,
                           uint64_t seed) {
  static const enum answer_status statuses[] = {[VERDICT_UNKNOWN] = ANSWER_UNKNOWN,
                                                [VERDICT_UNSATISFIABLE] = ANSWER_UNSATISFIABLE,
                                                [VERDICT_SOLVED] = ANSWER_SOLVED};
  struct problem *problem = &chain->problem;
  query.prefix = MIN(query.prefix, survey->path->constraint_count);
  uint64_t key[] = {query.label, query.prefix, query.value};
  problem->rng.state = hash_bytes(key, sizeof key, seed);
  problem->effort = MIN(query.effort, MAX_EFFORT);
  problem->work = 0;

  struct answer answer = {.length = survey->path->length, .work = 20};
  answer.status = statuses[solve(chain, survey, &query, &answer)];
  if (answer.status != ANSWER_SOLVED && query.optimist && query.prefix) {
    struct query alone = query;
    alone.prefix = 0;
    struct answer last = answer;
    last.stage = STAGE_INVERT;
    if (solve(chain, survey, &alone, &last) == VERDICT_SOLVED) {
      bool keeps_all = trial_run(&chain->trial, &query, 1, &last.work);
      answer.status = keeps_all ? ANSWER_SOLVED : ANSWER_LAST_BRANCH;
      answer.stage = last.stage;
    }
    answer.work = last.work;
  }
  if (answer.status == ANSWER_SOLVED || answer.status == ANSWER_LAST_BRANCH)
    trial_write(&chain->trial, &answer);
  stage_z3_finish(problem);
  answer.work += problem->work;
  return answer;
}
