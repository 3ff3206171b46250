/* A query is solved in rounds, which add constraints lazily. The first round solves for the query's
 * label alone. The verifier then names the constraints that this solution violates, and they join
 * the next round. So a problem holds only the constraints that matter, which are usually few. If it
 * is unsatisfiable, so is the whole query. */
#include "jigsaw/stages/chain.h"

#include "jigsaw/stages/brute_force.h"
#include "jigsaw/stages/case_split.h"
#include "jigsaw/stages/gaussian_elimination.h"
#include "jigsaw/stages/gradient_descent.h"
#include "jigsaw/stages/invert.h"
#include "jigsaw/stages/propagate.h"
#include "jigsaw/stages/z3.h"
#include "support/hash.h"
#include "support/tuning.h"

/* The stages, cheapest first. Each begins at the variables' start values, keeps to its own budget,
 * and leaves any solution in the graph's variables. */
static const struct chain_stage {
  enum sat_result (*solve)(struct problem *problem);
  enum stage stage;
} stages[] = {
    {stage_propagate, STAGE_INVERT},
    {stage_invert, STAGE_INVERT},
    {stage_enumerate, STAGE_SEARCH},
    {stage_keep_satisfied, STAGE_INVERT},
    {stage_case_split, STAGE_INVERT},
    {stage_gradient_descent, STAGE_SEARCH},
    {stage_gaussian_elimination, STAGE_SEARCH},
    {stage_sample, STAGE_SEARCH},
    {stage_z3, STAGE_Z3},
};

struct chain *chain_create(struct jit *jit) {
  struct chain *chain = xcalloc_aligned(_Alignof(struct chain), sizeof *chain);
  chain->problem.kernels.jit = jit;
  return chain;
}

void chain_destroy(struct chain *chain) {
  verifier_free(&chain->verifier);
  slice_free(&chain->slice);
  problem_free(&chain->problem);
  free(chain);
}

static enum sat_result run_stages(struct problem *problem, const struct query *query,
                                  enum stage *costliest) {
  enum sat_result result = RESULT_UNKNOWN;
  enum stage last = STAGE_INVERT;
  for (size_t i = 0; i < COUNT_OF(stages) && result == RESULT_UNKNOWN; i++) {
    if (stages[i].stage == STAGE_Z3 ? !query->use_z3 : query->only_z3) continue;
    result = stages[i].solve(problem);
    last = stages[i].stage;
  }
  *costliest = MAX(*costliest, last);
  return result == RESULT_UNSAT && !problem->exact ? RESULT_UNKNOWN : result;
}

static void copy_to_verifier(struct chain *chain) {
  const struct problem *problem = &chain->problem;
  const uint32_t *numbers = chain->verifier.index->byte_numbers.items;
  for (size_t i = 0; i < problem->variables.count; i++)
    verifier_set_byte(&chain->verifier, numbers[problem->variables.items[i].offset],
                      problem_get(problem, i));
}

/* The verifier's work goes straight into the answer. It must not count against the budget, since it
 * varies a little with the other queries of the call. */
static enum sat_result solve(struct chain *chain, const struct path_index *index,
                             const struct query *query, struct answer *answer) {
  struct problem *problem = &chain->problem;
  struct slice *slice = &chain->slice;
  verifier_reset(&chain->verifier, index);
  slice->kept.count = 0;
  uint64_t value = index->nodes.items[query->label].value;
  if ((value == query->value) != query->differs) return RESULT_SAT;
  if (index->nodes.items[query->label].fixed_from <= query->prefix ||
      query->value > width_mask(index->path->exprs.nodes[query->label].width))
    return RESULT_UNSAT;

  uint64_t deadline =
      problem_deadline(problem, query->use_z3 ? SOLVER_Z3_QUERY_BUDGET : SOLVER_QUERY_BUDGET);
  size_t limit = MIN((size_t)SOLVER_NODE_LIMIT << 2 * (problem->effort + query->use_z3),
                     SOLVER_MAX_NODE_LIMIT);
  for (unsigned round = 0; round < SOLVER_MIN_ROUNDS || problem->work < deadline; round++) {
    slice_build(slice, &chain->verifier, query, limit, problem);
    enum sat_result result = run_stages(problem, query, &answer->stage);
    if (result != RESULT_SAT) return result;
    problem_minimise(problem);
    copy_to_verifier(chain);
    if (verifier_run(&chain->verifier, query, SOLVER_MIN_NEW_CONSTRAINTS + slice->kept.count,
                     &answer->work))
      return RESULT_SAT;
    size_t before = slice->kept.count;
    VEC_EACH (label, &chain->verifier.violated)
      slice_keep(slice, *label);
    if (slice->kept.count == before && round + 1 >= SOLVER_MIN_ROUNDS) break;
  }
  return RESULT_UNKNOWN;
}

struct answer chain_answer(struct chain *chain, const struct path_index *index, struct query query,
                           uint64_t seed) {
  static const enum answer_status statuses[] = {[RESULT_UNKNOWN] = ANSWER_UNKNOWN,
                                                [RESULT_UNSAT] = ANSWER_UNSATISFIABLE,
                                                [RESULT_SAT] = ANSWER_SOLVED};
  struct problem *problem = &chain->problem;
  query.prefix = MIN(query.prefix, index->path->constraint_count);
  uint64_t key[] = {query.label, query.prefix, query.value};
  problem->rng.state = hash_bytes(key, sizeof key, seed);
  problem->effort = MIN(query.effort, SOLVER_MAX_EFFORT);
  problem->work = 0;
  problem->guesses = false;

  struct answer answer = {.length = index->path->length, .work = SOLVER_WORK_PER_ANSWER};
  answer.status = statuses[solve(chain, index, &query, &answer)];
  if (answer.status != ANSWER_SOLVED && query.optimist && query.prefix) {
    struct query alone = query;
    alone.prefix = 0;
    struct answer last = answer;
    last.stage = STAGE_INVERT;
    problem->guesses = true;
    if (solve(chain, index, &alone, &last) == RESULT_SAT) {
      bool keeps_all = verifier_run(&chain->verifier, &query, 1, &last.work);
      answer.status = keeps_all ? ANSWER_SOLVED : ANSWER_LAST_BRANCH;
      answer.stage = last.stage;
    }
    answer.work = last.work;
  }
  if (answer.status == ANSWER_SOLVED || answer.status == ANSWER_LAST_BRANCH)
    verifier_write(&chain->verifier, &answer);
  stage_z3_finish(problem);
  answer.work += problem->work;
  return answer;
}
