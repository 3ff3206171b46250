#include "engine/cli/replay_cases.h"

#include "engine/cli/find_inputs.h"
#include "engine/triage/confirm.h"
#include "engine/triage/triage.h"
#include "support/process.h"

#include <math.h>
#include <string.h>

enum { MAX_CASE_WARNINGS = 10 };

static struct triage_request request_for(const struct stored_case *stored, struct target *target) {
  return (struct triage_request){case_candidate(stored, target),
                                 fault_class_of_kind(stored->finding), true};
}

/* The id of a finding changes with the text of its line, so its kind is enough. */
static bool has_finding(const faults_t *faults, const struct stored_case *stored) {
  VEC_EACH (fault, faults)
    if (stored->finding && (strcmp(fault->finding.id, stored->id) == 0 ||
                            strcmp(fault->finding.kind, stored->finding) == 0))
      return true;
  return false;
}

/* A replay does not learn the library's policy. But a stored finding shows that it was met. */
static void drop_matters_of_policy(faults_t *faults, const struct stored_case *stored) {
  faults_t kept = {0};
  VEC_EACH (fault, faults)
    if (fault->expectations.expectation != EXPECTS_MOST_HANDLED ||
        (stored->finding && strcmp(fault->finding.kind, stored->finding) == 0))
      VEC_PUSH(&kept, *fault);
    else
      finding_free(&fault->finding);
  VEC_FREE(faults);
  *faults = kept;
}

static void try_on(const struct run_context *context, struct inventory_item *item,
                   struct replayed_case *replay) {
  const struct stored_case *stored = replay->matched->stored;
  if (replay->shows_its_finding || !item->own || !calibrate_alone(context, item->own) ||
      !case_fits(stored, item->input))
    return;
  faults_t faults = triage_one(&context->triage, request_for(stored, item->own));
  confirm_pending(&context->triage, &faults);
  drop_matters_of_policy(&faults, stored);
  replay->shows_its_finding = has_finding(&faults, stored);
  if (!replay->shows_its_finding) {
    faults_free(&faults);
    return;
  }
  inventory_promote(item);
  faults_append(&replay->faults, faults);
}

static void try_elsewhere(const struct run_context *context, const struct inventory *inventory,
                          bool try_guess, struct replayed_case *replay) {
  item_list_t others = match_others(replay->matched, inventory);
  for (size_t i = 0; i < others.count && i < REPLAY_MAX_OTHER_RUNS; i++)
    try_on(context, others.items[i], replay);
  if (try_guess && replay->matched->guess) try_on(context, replay->matched->guess, replay);
  VEC_FREE(&others);
}

/* For a case that was started and showed no fault. */
static char *why_inconclusive(const struct run_context *context,
                              const struct matched_case *matched) {
  const struct stored_case *stored = matched->stored;
  const struct target *target = matched_target(matched);
  struct run run = executor_run(
      executors_current(&context->executors), target, MODE_SANITIZER, &stored->bytes,
      (struct run_options){.go_on = stored->failure.place, .failure = stored->failure});
  if (process_interrupted()) return skip_text(&(struct skip){test_process_interruption(), NULL});
  if (run.failures && !run.failures->summary.has_happened)
    return xstrdup("the call that it makes fail is no longer made from there");
  if (run.result.outcome > OUTCOME_FAULT)
    return xstrdup("it does not finish under the sanitizers; see --run-timeout and --run-memory");
  if (strstr(run.sanitizer_output, "<empty stack>")) /* as may happen when the stack overflows */
    return xstrdup("it ends in a fault, but the sanitizer gives no stack to say where");
  if (fault_class_of_kind(stored->finding) == FAULT_CLASS_LEAK &&
      target->baselines[MODE_SANITIZER].leaks)
    return xstrdup("leaks are not looked for with its input");
  if (stored->finding && matched->likeness == LIKENESS_OTHER_TEST)
    return xformat("its test %s has gone, and it shows no fault in %s", stored->test,
                   target->input->invocation->test);
  return NULL;
}

replayed_cases_t replay_cases(const struct run_context *context, const struct inventory *inventory,
                              const matched_cases_t *matches, bool try_guesses) {
  replayed_cases_t replays = {0};
  triage_requests_t requests = {0};
  VEC_EACH (matched, matches) {
    char *why_not_run = matched_why_not_run(matched);
    VEC_PUSH(&replays, (struct replayed_case){matched, .why_not_run = why_not_run});
    VEC_PUSH(&requests, request_for(matched->stored, why_not_run ? NULL : matched_target(matched)));
  }
  faults_t *found = triage_each(&context->triage, &requests, INFINITY);
  VEC_EACH (replay, &replays) {
    const struct stored_case *stored = replay->matched->stored;
    replay->faults = found[replay - replays.items];
    confirm_pending(&context->triage, &replay->faults);
    drop_matters_of_policy(&replay->faults, stored);
    replay->shows_its_finding = has_finding(&replay->faults, stored);
    if (stored->finding && !replay->shows_its_finding)
      try_elsewhere(context, inventory, try_guesses, replay);
    if (replay->shows_its_finding) {
      free(replay->why_not_run);
      replay->why_not_run = NULL;
    } else if (!replay->why_not_run && !replay->faults.count) {
      replay->why_not_run = why_inconclusive(context, replay->matched);
    }
  }
  free(found);
  VEC_FREE(&requests);
  return replays;
}

void replayed_cases_free(replayed_cases_t *replays) {
  VEC_EACH (replay, replays) {
    faults_free(&replay->faults);
    free(replay->why_not_run);
  }
  VEC_FREE(replays);
}

static void warn_of_finding(const struct stored_case *stored, const char *why,
                            strings_t *warnings) {
  strings_addf(warnings, "cases/%s, a finding (%s), was not run: %s", stored->id, stored->finding,
               why);
}

void warn_of_cases_not_run(const replayed_cases_t *findings, const matched_cases_t *others,
                           strings_t *warnings) {
  VEC_EACH (replay, findings)
    if (replay->why_not_run)
      warn_of_finding(replay->matched->stored, replay->why_not_run, warnings);
  size_t count = 0;
  VEC_EACH (matched, others) {
    if (matched->item && matched->item->skip.reason == SKIP_OTHER_SHARD) continue;
    char *why = matched_why_not_run(matched);
    if (why && count++ < MAX_CASE_WARNINGS)
      strings_addf(warnings, "cases/%s was not run: %s", matched->stored->id, why);
    free(why);
  }
  if (count > MAX_CASE_WARNINGS)
    strings_addf(warnings, "%zu more cases were not run; `symtest replay` names them",
                 count - MAX_CASE_WARNINGS);
}

void warn_of_findings_not_run(const cases_t *stored, strings_t *warnings) {
  VEC_EACH (each, stored)
    if (each->finding) warn_of_finding(each, "this run explored nothing", warnings);
}
