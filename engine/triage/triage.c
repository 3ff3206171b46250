#include "engine/triage/triage.h"

#include "engine/execute/whole_runs.h"
#include "engine/triage/aborts.h"
#include "engine/triage/calls/pending.h"
#include "engine/triage/failures/examine.h"
#include "engine/triage/find_loop.h"
#include "engine/triage/leaks.h"
#include "engine/triage/properties/breaches.h"
#include "engine/triage/unchanged.h"
#include "support/process.h"
#include "support/progress.h"

#include <inttypes.h>
#include <string.h>

/* An observation says whether the test went wrong, but not whether that was before or after a
 * warning of UBSan's, which lets the run go on. A second run that stops there shows which. */
static faults_t faults_before_going_wrong(struct subject *subject) {
  faults_t faults = {0};
  subject_run(subject, (struct run_options){0});
  subject->run.observation.went_wrong = 0;
  VEC_EACH (report, &subject->run.observation.reports)
    subject_add_report(subject, report, &faults);
  return faults;
}

/* A program that is wholly under test may leave blocks behind when it exits with an error. */
static bool ends_as_usual(const struct subject *subject) {
  const struct baseline *baseline = &subject->target->baselines[MODE_SANITIZER];
  return subject->result.outcome == baseline->outcome && subject->result.status == baseline->status;
}

faults_t triage_candidate(const struct triage_options *options, struct target *target,
                          const struct bytes *candidate, bool find_leaks) {
  if (target_is_whole_run(target)) return triage_unchanged(options, target, find_leaks, NULL);
  if (target->input->kind->is_sequence)
    return pending_faults(options, target, candidate, find_leaks, NULL);
  struct subject subject = {options, target, .candidate = candidate};
  bool can_find_leaks = subject_can_find_leaks(&subject);
  find_leaks &= can_find_leaks;
  subject_run(&subject,
              (struct run_options){.go_on = true, .flags = find_leaks ? BATCH_FIND_LEAKS : 0});
  const struct observation *seen = &subject.run.observation;
  struct run_result result = subject.result;
  result.breach = subject.run.observation.breach;
  size_t calls = subject.run.program.call_count;
  /* A run that dies in test code is not searched for leaks, so it may have some. */
  bool may_leak =
      seen->went_wrong || (!seen->ended_in_call && !outcome_is_normal(subject.result.outcome));
  uint32_t sound_calls = seen->went_wrong ? seen->went_wrong : calls - seen->ended_in_call;
  faults_t faults = {0};
  VEC_EACH (report, &seen->reports) {
    may_leak |= report->sanitizer == SANITIZER_LEAK;
    if (report->sanitizer != SANITIZER_LEAK) subject_add_report(&subject, report, &faults);
  }
  if (!calls && ends_as_usual(&subject)) faults_append(&faults, leaks_of_program(&subject));
  /* The search takes such a run for a crash, and does not come back to it for leaks. */
  bool threw =
      !seen->went_wrong && seen->ended_in_call && abort_is_library_throw(options, &seen->reports);
  if (can_find_leaks && threw) faults_append(&faults, leaks_in_calls(&subject, calls));
  if (seen->went_wrong && faults.count && seen->reports.items[0].sanitizer == SANITIZER_UNDEFINED)
    faults_append(&faults, faults_before_going_wrong(&subject));
  if (find_leaks && may_leak && sound_calls)
    faults_append(&faults, leaks_in_calls(&subject, sound_calls));
  if (result.breach || threw) breaches_add(options, target, candidate, result, &faults);
  lifted_run_free(&subject.run);
  return faults;
}

faults_t triage_hang(const struct triage_options *options, struct target *target,
                     const struct bytes *candidate) {
  faults_t faults = {0};
  if (target->input->kind->is_sequence) return faults; /* it may only do as it is told */
  struct run_options wide = {.cost_limit =
                                 HANG_COST + HANG_COST_FACTOR * target->baselines[MODE_PLAIN].cost};
  enum outcome outcome =
      executor_run(executors_current(options->executors), target, MODE_PLAIN, candidate, wide)
          .result.outcome;
  enum fault_class fault_class =
      outcome == OUTCOME_TOO_BIG ? FAULT_CLASS_MEMORY_LIMIT : FAULT_CLASS_HANG;
  const char *kind = fault_class_kind(fault_class);
  if ((outcome != OUTCOME_TOO_SLOW && outcome != OUTCOME_TOO_BIG) ||
      strings_match(options->ignore, kind))
    return faults;
  struct subject subject = {options, target, .candidate = candidate};
  frames_t stack = find_loop(options, target, candidate, &subject.run);
  size_t place = stack_owner(&stack);
  if (place < stack.count && stack.items[place].role == ROLE_LIBRARY) {
    struct finding finding = stack_finding(options, &stack, stack.items[place].symbol, kind, true);
    finding.message =
        outcome == OUTCOME_TOO_BIG
            ? xformat("it uses more than %" PRIu64 " MB",
                      options->executors->sandbox->limits.run_memory_mb)
            : xstrdup("it has not ended after a billion branches, or many seconds of work");
    VEC_PUSH(&faults, subject_fault(&subject, fault_class, finding));
  }
  VEC_FREE(&stack);
  lifted_run_free(&subject.run);
  return faults;
}

bool triage_is_known_hang(const struct triage_options *options, struct target *target,
                          const struct bytes *candidate, const faults_t *known) {
  bool has_hang = false, is_known = false;
  VEC_EACH (fault, known)
    has_hang |= fault->fault_class == FAULT_CLASS_HANG;
  if (!has_hang) return false;
  struct lifted_run run = {0};
  frames_t stack = find_loop(options, target, candidate, &run);
  size_t place = stack_owner(&stack);
  if (place < stack.count) {
    struct finding finding = stack_finding(options, &stack, stack.items[place].symbol,
                                           fault_class_kind(FAULT_CLASS_HANG), true);
    VEC_EACH (fault, known)
      is_known |= fault->doubt == DOUBT_NONE && strcmp(fault->finding.id, finding.id) == 0;
    finding_free(&finding);
  }
  VEC_FREE(&stack);
  lifted_run_free(&run);
  return is_known;
}

faults_t triage_one(const struct triage_options *options, struct triage_request request) {
  struct target_candidate candidate = request.candidate;
  if (candidate.failure.place) return failure_triage(options, candidate);
  faults_t faults = {0};
  if (fault_class_is_limit(request.expected) && !target_is_whole_run(candidate.target))
    faults = triage_hang(options, candidate.target, candidate.bytes);
  return faults.count
             ? faults
             : triage_candidate(options, candidate.target, candidate.bytes, request.find_leaks);
}

struct triage_job {
  const struct triage_options *options;
  const triage_requests_t *requests;
  double deadline;
  faults_t *found; /* for each request */
};

static void run_request(void *context, size_t index) {
  const struct triage_job *job = context;
  if (job->requests->items[index].candidate.target && clock_seconds() < job->deadline)
    job->found[index] = triage_one(job->options, job->requests->items[index]);
  progress_advance(1);
}

faults_t *triage_each(const struct triage_options *options, const triage_requests_t *requests,
                      double deadline) {
  struct triage_job job = {options, requests, deadline,
                           xcalloc(requests->count, sizeof *job.found)};
  progress_set(0, requests->count);
  pool_for(options->executors->pool, requests->count, run_request, &job);
  return job.found;
}
