#include "engine/export/mutants/oracle.h"

#include "engine/execute/work.h"
#include "engine/export/mutants/observed.h"

static struct run run_program(struct oracle *oracle, uint32_t mutant, struct outcomes *outcomes) {
  struct run_options options = oracle->run_options;
  options.mutant = mutant;
  struct run run = executor_run(executors_current(oracle->options->executors), oracle->target,
                                MODE_COVERAGE, &oracle->program, options);
  outcomes_read(outcomes, &run);
  oracle->work += (options.flags & BATCH_IN_PLACE ? WORK_PER_BATCH : WORK_PER_FORK) +
                  outcomes->calls.count * WORK_PER_LOGGED_CALL +
                  work_of_coverage_run(oracle->target->input, run.result);
  if (run.result.outcome == OUTCOME_TOO_SLOW) oracle->work += RUNTIME_COST_TICK_NS;
  return run;
}

struct oracle *oracle_open(const struct export_options *options, struct target_candidate candidate,
                           uint32_t max_calls) {
  struct oracle *oracle = xcalloc(1, sizeof *oracle);
  struct target *target = candidate.target;
  oracle->options = options;
  oracle->target = target;
  oracle->program = bytes_copy(bytes_text(candidate.bytes), candidate.bytes->size);
  if (target->input->kind->is_sequence)
    sequence_add_checks(target->input->invocation->api, &oracle->program);
  oracle->run_options = (struct run_options){
      batch_flags_for(options, target),    .max_calls = max_calls,
      .cost_limit = MUTANTS_MAX_CASE_COST, .cpu_limit_ms = MUTANTS_CPU_MS,
      .failure = candidate.failure,        .observables = options->observables};
  struct run run = run_program(oracle, 0, &oracle->runs.runs[REVISION_BASE]);
  oracle->run_options.cost_limit = mutant_cost_limit(run.result.cost);
  oracle->live_blocks = run.sequence ? run.sequence->live_blocks : 0;
  /* A check that we have added may be what crashes. The calls before it still count. */
  if (run.result.outcome <= (run.sequence ? OUTCOME_DROPPED : OUTCOME_TEST_FAILED)) return oracle;
  oracle_close(oracle);
  return NULL;
}

void oracle_close(struct oracle *oracle) {
  if (!oracle) return;
  compared_runs_free(&oracle->runs);
  bytes_free(&oracle->program);
  free(oracle);
}

static enum verdict judge(struct oracle *oracle, uint32_t mutant) {
  struct run run = run_program(oracle, mutant, &oracle->runs.runs[REVISION_TODAY]);
  const struct outcomes *plain = &oracle->runs.runs[REVISION_BASE];
  struct divergence found = outcomes_diverge(&oracle->runs, (struct key_filter){0});
  if (run.result.outcome > OUTCOME_DROPPED && run.result.outcome != OUTCOME_LOST && !found.key)
    return VERDICT_HANGS;
  if (!found.key)
    return oracle->live_blocks && run.sequence->live_blocks > oracle->live_blocks
               ? VERDICT_LEAKS
               : VERDICT_SURVIVES;
  bool ends_otherwise =
      run.result.outcome == OUTCOME_FAULT ||
      (run.result.outcome == OUTCOME_EXITED && plain->result.outcome == OUTCOME_EXITED &&
       run.result.status != plain->result.status);
  return ends_otherwise || (found.kind == RECORD_OUTPUT && !found.subject) ? VERDICT_SHOWS
                                                                           : VERDICT_DIFFERS;
}

bool oracle_repeats(struct oracle *oracle) { return judge(oracle, 0) == VERDICT_SURVIVES; }

enum verdict oracle_judge(struct oracle *oracle, uint32_t site) { return judge(oracle, site + 1); }

bool oracle_confirms(struct oracle *oracle, struct test_goal goal) {
  return oracle && oracle_judge(oracle, goal.site) >=
                       (goal.aim == AIM_KILL_BY_LEAK ? VERDICT_LEAKS : VERDICT_DIFFERS);
}

goals_t oracle_filter(const struct export_options *options, struct target_candidate candidate,
                      uint32_t max_calls, const goals_t *goals) {
  goals_t held = {0};
  struct oracle *oracle =
      goals_have_kills(goals) ? oracle_open(options, candidate, max_calls) : NULL;
  VEC_EACH (goal, goals)
    if (!goal->aim || oracle_confirms(oracle, *goal)) VEC_PUSH(&held, *goal);
  oracle_close(oracle);
  return held;
}
