#include "engine/export/boundaries/attempt.h"

#include "engine/execute/work.h"
#include "engine/export/boundaries/spellings.h"
#include "engine/export/goals.h"

#include <ctype.h>
#include <sys/param.h>

struct trial {
  struct attempt *attempt;
  uint64_t cost_limit;
  struct table made;    /* the hashes of the neighbours */
  struct table reached; /* for a goal's key, 1; or 2 if by a run that ends well */
};

/* A changed byte counts 1, and much more if it is one that a reader of the test cannot read. */
static void add_neighbour(struct trial *trial, const struct bytes *bytes) {
  struct attempt *attempt = trial->attempt;
  const struct bytes *seed = attempt->seed;
  if ((bytes_equal(bytes, seed) && !attempt->is_step) ||
      !table_add(&trial->made, bytes_hash(bytes, 0)))
    return;
  struct neighbour neighbour = {bytes_copy(bytes->data, bytes->size),
                                .order = attempt->neighbours.count};
  for (size_t i = 0; i < bytes->size; i++)
    if (i >= seed->size || bytes->data[i] != seed->data[i])
      neighbour.distance += isprint(bytes->data[i]) ? 1 : BOUNDARY_UNPRINTABLE_DISTANCE;
  VEC_PUSH(&attempt->neighbours, neighbour);
}

static struct run run_candidate(struct trial *trial, enum mode mode, const struct bytes *bytes,
                                struct run_options options) {
  struct attempt *attempt = trial->attempt;
  static const uint64_t work_per_run[MODE_COUNT] = {[MODE_TRACED] = WORK_PER_TRACE,
                                                    [MODE_SANITIZER] = WORK_PER_SANITIZED_RUN,
                                                    [MODE_COVERAGE] = WORK_PER_FORK};
  struct run run = executor_run(executors_current(attempt->search->options->executors),
                                attempt->target, mode, bytes, options);
  attempt->work += options.flags & BATCH_IN_PLACE ? WORK_PER_BATCH : work_per_run[mode];
  attempt->work += work_of_coverage_run(attempt->target->input, run.result);
  return run;
}

static void solve(struct trial *trial) {
  struct attempt *attempt = trial->attempt;
  const struct boundary_search *search = attempt->search;
  const struct input *input = attempt->target->input;
  struct traced_candidate traced = {input,
                                    .bytes = bytes_copy(attempt->seed->data, attempt->seed->size)};
  struct run run = run_candidate(trial, MODE_TRACED, attempt->seed,
                                 (struct run_options){.node_limit = BOUNDARY_MAX_NODES});
  struct trace_copy trace = {0};
  /* How far a killed run got depends on the clock. */
  if (run.result.outcome <= OUTCOME_FAULT) {
    answers_load_trace(&traced, run.trace, &trace);
    attempt->work += trace.exprs.count * WORK_PER_NODE;
    trial->cost_limit = RUN_COST_FACTOR * run.result.cost + RUN_COST_ALLOWANCE / RUN_COST_FACTOR;
    attempt->plan = boundary_plan_make(
        &search->open, search->options->sites.of[VARIANT_INSTRUMENTED], input, &trace);
  }
  size_t count = attempt->plan.asked.queries.count;
  struct answer *answers =
      count ? answers_solve(search->solver, &traced, &trace, &attempt->plan.asked,
                            bytes_hash(attempt->seed, 0), attempt->max_work / 2)
            : NULL;
  struct bytes candidate = {0};
  for (size_t i = 0; i < count; i++) {
    attempt->work += answers[i].work;
    uint64_t step = attempt->plan.steps.items[i];
    bool fits = answers_apply(&traced, &answers[i], &candidate);
    if (fits && step)
      VEC_PUSH(&attempt->steps,
               (struct step_seed){bytes_copy(candidate.data, candidate.size), step});
    else if (fits)
      add_neighbour(trial, &candidate);
    free(answers[i].patches);
    const struct query *query = &attempt->plan.asked.queries.items[i];
    if (!step &&
        spelling_change(&trace.exprs, query->label, query->value, attempt->seed, &candidate) &&
        input_fit(input, &candidate))
      add_neighbour(trial, &candidate);
  }
  free(answers);
  bytes_free(&candidate);
  bytes_free(&traced.bytes);
  trace_copy_free(&trace);
}

/* Many comparisons are of a length or a count, which the trace may not tie to the input. */
static void resize(struct trial *trial) {
  struct attempt *attempt = trial->attempt;
  const struct bytes *seed = attempt->seed;
  const struct input *input = attempt->target->input;
  struct bytes candidate = {0};
  for (size_t size = seed->size - MIN(seed->size, BOUNDARY_MAX_CUT_BYTES);
       !input->kind->is_sequence && size <= seed->size + BOUNDARY_MAX_ADDED_BYTES; size++) {
    candidate.size = 0;
    bytes_append(&candidate, bytes_text(seed), seed->size);
    answers_grow(&candidate, size);
    if (input_fit(input, &candidate)) add_neighbour(trial, &candidate);
  }
  bytes_free(&candidate);
}

static uint64_t key_of(const struct trial *trial, uint32_t site) {
  return goal_key(trial->attempt->search->options->sites.of[VARIANT_COVERAGE], site);
}

static goals_t goals_beyond(const struct trial *trial, const struct run *run,
                            const struct table *known) {
  return goals_of_run(trial->attempt->search->options->sites.of[VARIANT_COVERAGE], run, known);
}

static void judge(const struct trial *trial, struct neighbour *neighbour, struct test_goal goal) {
  const struct boundary_search *search = trial->attempt->search;
  uint64_t before =
      MAX(table_get(&trial->reached, goal.key), table_get(&search->holders, goal.key) != 0);
  if (table_get(&search->open.keys, goal.key) && before < 1U + neighbour->ends_well)
    VEC_PUSH(&neighbour->goals, goal.site);
}

/* Returns whether it is of any use. */
static bool measure(struct trial *trial, struct neighbour *neighbour, bool in_place) {
  struct run run = run_candidate(trial, MODE_COVERAGE, &neighbour->bytes,
                                 (struct run_options){.flags = in_place ? BATCH_IN_PLACE : 0,
                                                      .cost_limit = trial->cost_limit});
  neighbour->goals.count = 0;
  if (!outcome_is_normal(run.result.outcome) || run.result.breach) return false;
  neighbour->ends_well = run_ends_well(trial->attempt->target, &run);
  if (!trial->attempt->search->open.has_others) run.hit_count = 0; /* it saves finding their keys */
  goals_t goals = goals_beyond(trial, &run, &(struct table){0});
  VEC_EACH (goal, &goals)
    judge(trial, neighbour, *goal);
  VEC_FREE(&goals);
  return neighbour->goals.count;
}

static bool runs_cleanly(struct trial *trial, const struct bytes *bytes) {
  struct run run = run_candidate(trial, MODE_SANITIZER, bytes, (struct run_options){0});
  return outcome_is_normal(run.result.outcome) && !*run.sanitizer_output;
}

static void measure_seed(struct trial *trial, bool in_place) {
  struct attempt *attempt = trial->attempt;
  struct run run = run_candidate(trial, MODE_COVERAGE, attempt->seed,
                                 (struct run_options){.flags = in_place ? BATCH_IN_PLACE : 0,
                                                      .cost_limit = trial->cost_limit});
  goals_t goals = goals_beyond(trial, &run, &attempt->search->passed);
  VEC_EACH (goal, &goals)
    VEC_PUSH(&attempt->seed_sites, goal->site);
  /* A sequence that shows a fault is stored only as a finding. */
  attempt->seed_has_fault = goals.count && !attempt->target->input->kind->is_sequence &&
                            !runs_cleanly(trial, attempt->seed);
  VEC_FREE(&goals);
}

static int by_distance(const void *first, const void *second) {
  const struct neighbour *a = first, *b = second;
  if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

/* Only a forked run is believed, not one in place. */
static void try_neighbour(struct trial *trial, struct neighbour *neighbour, bool in_place) {
  if ((in_place && !measure(trial, neighbour, true)) || !measure(trial, neighbour, false) ||
      !runs_cleanly(trial, &neighbour->bytes))
    neighbour->goals.count = 0;
  VEC_EACH (site, &neighbour->goals)
    *table_at(&trial->reached, key_of(trial, *site)) = 1 + neighbour->ends_well;
}

void attempt_run(struct attempt *attempt) {
  struct trial trial = {.attempt = attempt};
  bool in_place = batch_flags_for(attempt->search->options, attempt->target);
  solve(&trial);
  if (trial.cost_limit) {
    if (attempt->is_step)
      add_neighbour(&trial, attempt->seed);
    else
      measure_seed(&trial, in_place);
    resize(&trial);
  }
  VEC_SORT(&attempt->neighbours, by_distance);
  VEC_EACH (neighbour, &attempt->neighbours)
    if (attempt->work <= attempt->max_work) try_neighbour(&trial, neighbour, in_place);
  table_free(&trial.made);
  table_free(&trial.reached);
}

void attempt_free(struct attempt *attempt) {
  VEC_EACH (neighbour, &attempt->neighbours) {
    bytes_free(&neighbour->bytes);
    VEC_FREE(&neighbour->goals);
  }
  VEC_FREE(&attempt->neighbours);
  VEC_EACH (step, &attempt->steps)
    bytes_free(&step->bytes);
  VEC_FREE(&attempt->steps);
  VEC_FREE(&attempt->seed_sites);
}
