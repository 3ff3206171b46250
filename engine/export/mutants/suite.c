/* A test kills a mutant if it then ends otherwise. Most frameworks go on after a failed check, so a
 * slow test is ended once a call has another outcome, and the test prints that something failed. */
#include "engine/export/mutants/suite.h"

#include "engine/execute/fork_points.h"
#include "engine/execute/work.h"
#include "support/process.h"
#include "support/progress.h"

#include <sys/param.h>

struct suite_test {
  struct target *target; /* like its whole run, but with no baselines to end a run early */
  bool is_measured, is_usable;
  struct run_result result;
  mutant_copies_t met;
  struct bytes outcomes; /* if it is slow, as far as they repeat */
};

struct suite_trials {
  const struct export_options *options;
  VEC(struct suite_test) tests;
  const struct mutant_table *table;
  uint64_t work_left;
};

struct trial {
  struct suite_test *test;
  struct mutant_copy copy;
  uint64_t cost_limit, work;
  bool is_killed;
};

struct wave {
  const struct suite_trials *trials;
  VEC(struct trial) list;
};

static int by_cost(const void *a, const void *b) {
  const struct suite_test *first = a, *second = b;
  uint64_t left = first->result.cost, right = second->result.cost;
  if (left == right) left = first->target->input->id, right = second->target->input->id;
  return (left > right) - (left < right);
}

struct suite_trials *suite_trials_create(const struct export_options *options,
                                         const struct inventory *inventory) {
  struct suite_trials trials = {options, .work_left = MUTANTS_SUITE_WORK};
  VEC_EACH (item, &inventory->whole_runs) {
    if (item->input->invocation->api || item->input->invocation->skip_reason) continue;
    VEC_PUSH(&trials.tests, (struct suite_test){.target = target_create(item->own->input, true)});
  }
  VEC_SORT(&trials.tests, by_cost);
  return xmemdup(&trials, sizeof trials);
}

void suite_trials_destroy(struct suite_trials *trials) {
  const struct executors *executors = trials->options->executors;
  VEC_EACH (test, &trials->tests) {
    for (size_t i = 0; i < executors->count; i++)
      fork_servers_release(executor_servers(executors->all[i]), test->target, MODE_COVERAGE);
    target_destroy(test->target);
    VEC_FREE(&test->met);
    bytes_free(&test->outcomes);
  }
  VEC_FREE(&trials->tests);
  free(trials);
}

static struct run run_test(const struct suite_trials *trials, const struct suite_test *test,
                           struct run_options options) {
  return executor_run(executors_current(trials->options->executors), test->target, MODE_COVERAGE,
                      &(struct bytes){0}, options);
}

static uint64_t work_of(struct run_result result) {
  if (result_was_killed(result)) return WORK_PER_KILL;
  return WORK_PER_WHOLE_RUN + result.cost * WORK_COVERAGE_FACTOR * WORK_PER_BRANCH;
}

/* A large suite has more tests than a thread keeps fork servers, so each keeps its process. */
static void start_test(const struct suite_trials *trials, struct suite_test *test) {
  struct executor *executor = executors_current(trials->options->executors);
  fork_point_close(executor, test->target, MODE_COVERAGE);
  test->target->fork_points[MODE_COVERAGE] =
      fork_point_start(executor_servers(executor), test->target, MODE_COVERAGE);
}

/* The second run is of another process, with other addresses and seeds. */
static void learn_outcomes(const struct suite_trials *trials, struct suite_test *test) {
  struct run_options options = {.observables = trials->options->observables};
  struct run run = run_test(trials, test, options);
  test->outcomes = bytes_copy(run.outcomes->data, run.outcomes->size);
  start_test(trials, test);
  options.expected_outcomes = &test->outcomes;
  test->outcomes.size = run_test(trials, test, options).outcomes->size;
}

static void measure(void *context, size_t index) {
  const struct wave *wave = context;
  struct trial *trial = &wave->list.items[index];
  struct suite_test *test = trial->test;
  start_test(wave->trials, test);
  struct run run = run_test(wave->trials, test, (struct run_options){0});
  test->is_measured = true;
  test->is_usable = run.result.outcome <= OUTCOME_EXITED;
  test->result = run.result;
  test->met = mutants_met(wave->trials->table, &run);
  trial->work = WORK_PER_TEST_START + work_of(run.result);
  if (test->is_usable && run.result.cost > MUTANTS_SLOW_TEST_COST) {
    learn_outcomes(wave->trials, test);
    trial->work *= 3;
  }
}

static void try_mutant(void *context, size_t index) {
  const struct wave *wave = context;
  struct trial *trial = &wave->list.items[index];
  const struct suite_test *test = trial->test;
  uint64_t hang_cost = mutant_cost_limit(test->result.cost);
  struct run_options options = {.cost_limit = MIN(hang_cost, trial->cost_limit),
                                .mutant = trial->copy.site + 1};
  if (test->outcomes.size) {
    options.observables = wave->trials->options->observables;
    options.expected_outcomes = &test->outcomes;
  }
  struct run run = run_test(wave->trials, test, options);
  bool is_cut_short = run.result.outcome == OUTCOME_TOO_SLOW && trial->cost_limit < hang_cost;
  trial->work = work_of(run.result);
  trial->is_killed =
      run.has_noticed_outcome || (!is_cut_short && (run.result.outcome != test->result.outcome ||
                                                    run.result.status != test->result.status));
}

static void run_wave(struct suite_trials *trials, struct wave *wave,
                     void (*run)(void *context, size_t index)) {
  pool_for(trials->options->executors->pool, wave->list.count, run, wave);
  VEC_EACH (trial, &wave->list)
    trials->work_left -= MIN(trials->work_left, trial->work);
}

/* At most half of the work goes into this. */
static void measure_tests(struct suite_trials *trials) {
  struct wave wave = {.trials = trials};
  for (size_t next = 0; next < trials->tests.count && !process_interrupted() &&
                        trials->work_left > MUTANTS_SUITE_WORK / 2;) {
    for (wave.list.count = 0; next < trials->tests.count && wave.list.count < MUTANTS_WAVE; next++)
      if (!trials->tests.items[next].is_measured)
        VEC_PUSH(&wave.list, (struct trial){.test = &trials->tests.items[next]});
    run_wave(trials, &wave, measure);
  }
  VEC_FREE(&wave.list);
}

struct judging {
  struct mutant_table *table;
  const uint8_t *is_asked;
  uint32_t *chances,
      *tries;             /* for each mutant: the tests that meet it, and those that it has had */
  size_t open;            /* how many have not been tried yet */
  uint32_t tried, wanted; /* as for mutant_is_due */
};

static bool is_open(const struct judging *judging, uint32_t index) {
  return judging->is_asked[index] && judging->table->all.items[index].fate == SUITE_UNTRIED;
}

/* Most trials end early, so each may take a few times its even share of the work. */
static uint64_t cost_share(const struct suite_trials *trials, const struct judging *judging) {
  return MUTANTS_SLOW_TEST_COST + MUTANTS_SHARE_FACTOR * trials->work_left / (judging->open + 1) /
                                      (WORK_COVERAGE_FACTOR * WORK_PER_BRANCH);
}

static void try_test(struct suite_trials *trials, struct judging *judging,
                     struct suite_test *test) {
  struct wave wave = {.trials = trials};
  for (size_t next = 0; next < test->met.count && trials->work_left && !process_interrupted();) {
    for (wave.list.count = 0; next < test->met.count && wave.list.count < MUTANTS_WAVE; next++) {
      struct mutant_copy copy = test->met.items[next];
      if (is_open(judging, copy.mutant) &&
          mutant_is_due(&judging->table->all.items[copy.mutant], test->target->input->id,
                        judging->chances[copy.mutant], judging->tried, judging->wanted))
        VEC_PUSH(&wave.list, (struct trial){test, copy, .cost_limit = cost_share(trials, judging)});
    }
    run_wave(trials, &wave, try_mutant);
    VEC_EACH (trial, &wave.list) {
      if (judging->tries[trial->copy.mutant]++ == 0) judging->open--, progress_advance(1);
      if (trial->is_killed) judging->table->all.items[trial->copy.mutant].fate = SUITE_KILLS;
    }
  }
  VEC_FREE(&wave.list);
}

/* For a mutant that no test has been seen to kill. Where the work has not sufficed to try it, a few
 * tests may well miss it, and many will hardly. */
static enum suite_fate presumed_fate(const struct judging *judging, size_t index) {
  uint32_t chances = judging->chances[index];
  return chances && (chances < MUTANTS_FIRST_TESTS || judging->tries[index] >= MUTANTS_FIRST_TESTS)
             ? SUITE_MISSES
             : SUITE_KILLS;
}

void suite_trials_judge(struct suite_trials *trials, struct mutant_table *table,
                        const uint8_t *is_asked) {
  size_t count = table->all.count;
  struct judging judging = {table, is_asked, xcalloc(count + 1, sizeof(uint32_t)),
                            .tries = xcalloc(count + 1, sizeof(uint32_t))};
  for (size_t i = 0; i < count; i++)
    judging.open += is_open(&judging, i);
  progress_begin("trying mutants on the project's tests", judging.open);
  trials->table = table;
  if (judging.open) measure_tests(trials);
  VEC_SORT(&trials->tests, by_cost);
  VEC_EACH (test, &trials->tests)
    VEC_EACH (copy, &test->met)
      judging.chances[copy->mutant] += test->is_usable;
  for (judging.wanted = MUTANTS_FIRST_TESTS; judging.tried < trials->tests.count;
       judging.tried = judging.wanted, judging.wanted *= MUTANTS_FIRST_TESTS)
    VEC_EACH (test, &trials->tests)
      if (test->is_usable) try_test(trials, &judging, test);
  for (size_t i = 0; i < count; i++)
    if (is_open(&judging, i)) table->all.items[i].fate = presumed_fate(&judging, i);
  free(judging.chances);
  free(judging.tries);
}
