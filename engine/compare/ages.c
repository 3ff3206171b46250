#include "engine/compare/ages.h"

#include "engine/execute/whole_runs.h"
#include "engine/triage/triage.h"
#include "support/process.h"

#include <string.h>

/* The base has no instrumented variant, which is where hangs are usually told. */
static struct run run_on_base(const struct comparer *comparer, struct target_candidate candidate) {
  return executor_run(executors_current(comparer->executors), candidate.target, MODE_COVERAGE,
                      candidate.bytes,
                      (struct run_options){.go_on = true, .failure = candidate.failure});
}

/* Lines and even functions may have changed, so the same kind from the same case is the same fault.
 * One of another kind may hide it. */
enum finding_age age_of_fault(const struct comparer *comparer, const struct triage_options *triage,
                              struct target_candidate candidate, const char *kind,
                              struct frame *place) {
  if (!(candidate.target = comparer_twin(comparer, candidate.target))) return AGE_UNKNOWN;
  struct run run = run_on_base(comparer, candidate);
  enum outcome outcome = run.result.outcome;
  bool passes_limit = outcome == OUTCOME_TOO_SLOW || outcome == OUTCOME_TOO_BIG;
  enum fault_class fault_class = fault_class_of_kind(kind);
  if (fault_class_is_limit(fault_class))
    return passes_limit ? AGE_OLD : outcome_is_normal(outcome) ? AGE_NEW : AGE_UNKNOWN;
  if (outcome == OUTCOME_LOST || (run.failures && !run.failures->summary.has_happened))
    return AGE_UNKNOWN;
  faults_t faults = triage_one(triage, (struct triage_request){candidate, .find_leaks = true});
  enum finding_age age =
      outcome <= OUTCOME_FAULT || target_is_whole_run(candidate.target) ? AGE_NEW : AGE_UNKNOWN;
  bool is_breach = fault_class == FAULT_CLASS_PROPERTY || fault_class == FAULT_CLASS_UNCAUGHT;
  VEC_EACH (fault, &faults) {
    if (age == AGE_OLD) break;
    if (fault->fault_class == FAULT_CLASS_PROPERTY) { /* a breach has no kind until it is judged */
      if (is_breach) age = AGE_OLD;
    } else if (strcmp(fault->finding.kind, kind) == 0) {
      age = AGE_OLD;
      if (place) *place = fault->finding.place, fault->finding.place = (struct frame){0};
    } else if (fault->fault_class != FAULT_CLASS_LEAK &&
               fault->fault_class != FAULT_CLASS_ARITHMETIC) {
      age = AGE_UNKNOWN;
    }
  }
  faults_free(&faults);
  return age == AGE_NEW && process_interrupted() ? AGE_UNKNOWN : age;
}

struct dating {
  const struct base *base;
  const struct comparer *comparer;
  const struct triage_options *triage;
  faults_t *faults;
};

static void date_one(void *context, size_t index) {
  const struct dating *job = context;
  struct fault *fault = &job->faults->items[index];
  enum base_state state = base_state_of(job->base, fault->target->input->invocation);
  if (state == BASE_IS_SAME)
    fault->finding.age = AGE_OLD;
  else if (state == BASE_IS_BUILT && !doubt_is_misuse(fault->doubt))
    fault->finding.age =
        age_of_fault(job->comparer, job->triage, fault_candidate(fault), fault->finding.kind, NULL);
}

void faults_date(const struct base *base, const struct comparer *comparer,
                 const struct triage_options *triage, faults_t *faults) {
  pool_for(triage->executors->pool, faults->count, date_one,
           &(struct dating){base, comparer, triage, faults});
}
