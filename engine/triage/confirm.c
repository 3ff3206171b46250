#include "engine/triage/confirm.h"

#include "engine/api/sequence.h"
#include "engine/triage/calls/verdict.h"
#include "engine/triage/properties/breaches.h"
#include "engine/triage/triage.h"
#include "support/process.h"

#include <string.h>

struct confirming {
  const struct triage_options *options;
  faults_t *faults;
  bool shrink;
  double seconds_each;
};

/* If the candidate shows the same fault as surely, it becomes the fault's candidate. */
static bool try_candidate(const struct triage_options *options, struct fault *fault,
                          const struct bytes *candidate) {
  faults_t shown = triage_one(
      options, (struct triage_request){{fault->target, candidate, fault->failure},
                                       .find_leaks = fault->fault_class == FAULT_CLASS_LEAK});
  bool same = false;
  VEC_EACH (other, &shown) {
    if (same || strcmp(other->finding.id, fault->finding.id) != 0 ||
        fault_rank(other) != fault_rank(fault))
      continue;
    struct fault old = *fault;
    *fault = *other;
    *other = old;
    fault->former_id_suppressed |= old.former_id_suppressed;
    same = true;
  }
  faults_free(&shown);
  return same;
}

/* Only the plain mode can stop a run by its cost, and so without waiting for seconds. */
static bool ends_soon(const struct triage_options *options, const struct target *target,
                      const struct bytes *candidate) {
  return executor_run(executors_current(options->executors), target, MODE_PLAIN, candidate,
                      (struct run_options){0})
             .result.outcome <= OUTCOME_FAULT;
}

/* With --runs, the clock plays no part. */
static bool is_late(const struct triage_options *options, double deadline) {
  return process_interrupted() ||
         (!options->executors->sandbox->limits.repeatable && clock_seconds() > deadline);
}

/* For a sequence with a failure. With fewer calls before it, the failing one may be the first. */
static void drop_steps(const struct triage_options *options, struct fault *fault, double deadline) {
  struct bytes shorter = {0};
  for (size_t kept = 0, runs = 0; runs++ < SHRINK_FAILURE_RUNS && !is_late(options, deadline);) {
    sequence_t sequence = {0};
    sequence_decode(fault->target->input->invocation->api, &fault->finding.after, &sequence);
    bool has_more = kept < sequence.count;
    if (has_more) sequence_remove(&sequence, sequence.count - 1 - kept);
    sequence_encode(&sequence, &shorter);
    sequence_free(&sequence);
    if (!has_more) break;
    struct failure failure = fault->failure;
    if (try_candidate(options, fault, &shorter)) continue;
    fault->failure.occurrence = 1;
    if (failure.occurrence > 1 && try_candidate(options, fault, &shorter)) continue;
    fault->failure = failure;
    kept++;
  }
  bytes_free(&shorter);
}

/* Deletes ever smaller pieces, from the end. */
static void shrink(const struct triage_options *options, struct fault *fault, double deadline) {
  const struct bytes *best = &fault->finding.after;
  size_t element = fault->target->input->format.element_size, runs = 0;
  size_t max_runs = fault->failure.place ? SHRINK_FAILURE_RUNS : SHRINK_RUNS;
  struct bytes shorter = {0};
  for (size_t piece = (best->size / element + 1) / 2 * element; piece > 0;
       piece = piece / element / 2 * element) {
    for (size_t end = best->size; end >= piece && runs < max_runs; end -= piece) {
      if (is_late(options, deadline)) break;
      shorter.size = 0;
      bytes_append(&shorter, best->data, end - piece);
      bytes_append(&shorter, best->data + end, best->size - end);
      if (!input_fit(fault->target->input, &shorter) || shorter.size != best->size - piece)
        continue;
      if (ends_soon(options, fault->target, &shorter)) try_candidate(options, fault, &shorter);
      runs++;
    }
  }
  bytes_free(&shorter);
}

static void confirm_one(void *context, size_t index) {
  const struct confirming *job = context;
  struct fault *fault = &job->faults->items[index];
  struct finding *finding = &fault->finding;
  if (fault_class_is_limit(fault->fault_class)) return; /* locating it took several runs */
  if (fault->fault_class == FAULT_CLASS_PROPERTY || fault->doubt == DOUBT_ESCAPED_EXCEPTION)
    return; /* so did settling it */
  if (doubt_is_misuse(fault->doubt) || finding->cause == CAUSE_CALLS) return;
  if (job->shrink && !bytes_equal(&finding->after, &fault->target->input->original))
    (finding->calls ? drop_steps : shrink)(job->options, fault,
                                           clock_seconds() + job->seconds_each);
  for (int i = 0; i < CONFIRM_REPEATS && finding->status == FINDING_CONFIRMED; i++) {
    if (try_candidate(job->options, fault, &finding->after) || process_interrupted()) continue;
    finding->status = FINDING_UNCONFIRMED;
    fault->doubt = DOUBT_NOT_REPEATED;
  }
}

struct settling {
  const struct triage_options *options;
  faults_t breaches, *others;
  size_t untried;
};

static void settle_kind(void *context, size_t index) {
  struct settling *job = context;
  if (index)
    job->untried = verdicts_reach(job->options, job->others);
  else
    breaches_settle(job->options, &job->breaches);
}

/* There are often fewer of either kind than threads, so both go on at once. */
size_t confirm_pending(const struct triage_options *options, faults_t *faults) {
  struct settling job = {options, faults_take_pending(faults, true), faults, 0};
  pool_for(options->executors->pool, 2, settle_kind, &job);
  faults_merge(faults, job.breaches);
  return job.untried;
}

size_t confirm_faults(const struct triage_options *options, faults_t *faults, bool shrink) {
  size_t untried = confirm_pending(options, faults);
  verdicts_fold(faults);
  struct confirming job = {options, faults, shrink,
                           SHRINK_SECONDS /
                               (1 + (double)faults->count / (double)options->executors->count)};
  pool_for(options->executors->pool, faults->count, confirm_one, &job);
  VEC_EACH (fault, faults)
    if (fault->former_id_suppressed || strings_match(options->suppress, fault->finding.id))
      fault->finding.status = FINDING_SUPPRESSED;
  faults_sort(faults);
  return untried;
}
