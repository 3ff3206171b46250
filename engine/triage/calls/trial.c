#include "engine/triage/calls/trial.h"

#include "engine/triage/calls/pending.h"
#include "support/tuning.h"

#include <string.h>

bool trial_is_hopeless(const struct trial *trial) { return trial->slow_runs >= MAX_SLOW_RUNS; }

bool trial_start(struct trial *trial, const struct triage_options *options,
                 const struct fault *fault) {
  *trial = (struct trial){options, fault, fault->target->input->invocation->api, trial_shows,
                          .subject = {options, fault->target, .candidate = &trial->bytes}};
  if (!sequence_decode(trial->api, &fault->finding.after, &trial->sequence) ||
      !trial_shows(trial, &trial->sequence))
    return false;
  trial->log = trial->last_log;
  trial->is_refused = fault->pending.is_refused;
  return true;
}

void trial_free(struct trial *trial) {
  sequence_free(&trial->sequence);
  bytes_free(&trial->bytes);
  lifted_run_free(&trial->subject.run);
}

bool trial_shows(struct trial *trial, const sequence_t *sequence) {
  const struct fault *fault = trial->fault;
  sequence_encode(sequence, &trial->bytes);
  trial->runs++;
  trial->report = NULL;
  trial->subject.result.outcome = OUTCOME_NOT_RUN;
  if (trial_is_hopeless(trial)) return false;
  /* Only the plain mode can stop a loop by its cost. But the sanitizers may stop it sooner. */
  bool loops = trial_run(trial, sequence, MODE_PLAIN).result.outcome == OUTCOME_TOO_SLOW;
  pending_run(&trial->subject, fault->fault_class == FAULT_CLASS_LEAK,
              loops ? LOOPING_CPU_MS : SEQUENCE_CPU_MS, &trial->last_log);
  trial->slow_runs += trial->subject.result.outcome > OUTCOME_DROPPED;
  if (trial->subject.result.outcome == OUTCOME_DROPPED) return false;
  VEC_EACH (report, &trial->subject.run.observation.reports) {
    if (trial->report || report->fault_class != fault->fault_class) continue;
    faults_t shown = {0};
    pending_add_report(&trial->subject, report, &shown);
    if (shown.count && strcmp(shown.items->finding.id, fault->finding.id) == 0)
      trial->report = report;
    faults_free(&shown);
  }
  return trial->report;
}

bool trial_was_clean(const struct trial *trial) {
  return trial->subject.result.outcome <= OUTCOME_EXITED &&
         !trial->subject.run.observation.reports.count;
}

struct call_evidence trial_evidence(const struct trial *trial) {
  return (struct call_evidence){trial->options, trial->api, &trial->sequence, &trial->last_log,
                                trial->report};
}

struct run trial_run(struct trial *trial, const sequence_t *sequence, enum mode mode) {
  struct bytes bytes = {0};
  sequence_encode(sequence, &bytes);
  struct run run = executor_run(
      executors_current(trial->options->executors), trial->fault->target, mode, &bytes,
      (struct run_options){.go_on = true,
                           .cpu_limit_ms = mode == MODE_TRACED ? SEQUENCE_CPU_MS : LOOPING_CPU_MS});
  bytes_free(&bytes);
  return run;
}

sequence_t trial_without(const struct trial *trial, size_t step) {
  sequence_t copy = sequence_copy(&trial->sequence);
  sequence_remove(&copy, step);
  return copy;
}

sequence_t trial_vary(const struct trial *trial, struct argument_place place, struct bytes data) {
  sequence_t copy = sequence_copy(&trial->sequence);
  struct sequence_argument *argument = &copy.items[place.step].arguments[place.slot];
  bytes_free(&argument->data);
  if (data.size > SEQUENCE_MAX_DATA) bytes_resize(&data, SEQUENCE_MAX_DATA);
  *argument = (struct sequence_argument){ARGUMENT_DATA, .data = data};
  return copy;
}

bool trial_next_argument(const struct trial *trial, struct argument_place *place) {
  for (place->slot++; place->step < trial->sequence.count; place->step++, place->slot = 0)
    if (place->slot < trial->sequence.items[place->step].function->slots.count) return true;
  return false;
}
