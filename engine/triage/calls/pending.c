#include "engine/triage/calls/pending.h"

#include "engine/triage/calls/misuse.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

void pending_run(struct subject *subject, bool find_leaks, uint32_t cpu_limit_ms,
                 struct sequence_log *log) {
  struct run run =
      subject_try(subject, (struct run_options){.go_on = true,
                                                .cpu_limit_ms = cpu_limit_ms,
                                                .flags = find_leaks ? BATCH_FIND_LEAKS : 0});
  lifted_run_free(&subject->run);
  subject->run = lift_run(&run);
  subject->result = run.result;
  *log = run.sequence ? *run.sequence : (struct sequence_log){0};
}

static void add_leak(const struct subject *subject, const struct sanitizer_report *report,
                     faults_t *faults) {
  frames_t stack = stack_resolve(subject->options, &report->stack);
  const struct stack_frame *entered = stack_entered(&stack);
  if (entered) {
    struct finding finding = stack_finding(subject->options, &stack, entered->symbol,
                                           fault_class_kind(FAULT_CLASS_LEAK), true);
    uint64_t key = 0, frames = 0;
    VEC_EACH (frame, &stack)
      if (frame->role == ROLE_LIBRARY && frames++ < LEAK_KEY_FRAMES)
        key = hash_text(frame->symbol->linkage_name, key + frame->symbol->line);
    snprintf(finding.id, sizeof finding.id, "%08" PRIx32, (uint32_t)key);
    VEC_PUSH(faults, subject_fault(subject, FAULT_CLASS_LEAK, finding));
  }
  VEC_FREE(&stack);
}

void pending_add_report(const struct subject *subject, const struct sanitizer_report *report,
                        faults_t *faults) {
  if (report->sanitizer == SANITIZER_LEAK)
    add_leak(subject, report, faults);
  else if (report->fault_class != FAULT_CLASS_ABORT)
    subject_add_report(subject, report, faults);
}

/* A doubt of an earlier step may go when the sequence is cut down. */
static struct pending pending_of(const struct call_evidence *evidence, size_t size) {
  size_t steps = MIN(evidence->log->step_count, evidence->sequence->count);
  struct pending pending = {.is_pending = true, .size = size};
  pending.doubts = (misuse_doubts(evidence, 0) != 0) + (misuse_doubts(evidence, steps - 1) != 0);
  for (size_t i = steps, made = 0; i-- > 0 && made < 2;)
    if (evidence->log->steps[i].end != STEP_PASSED_OVER) {
      pending.shape = hash_number(evidence->sequence->items[i].function->id, pending.shape);
      made++;
    }
  return pending;
}

faults_t pending_faults(const struct triage_options *options, struct target *target,
                        const struct bytes *candidate, bool find_leaks, bool *is_clean) {
  struct subject subject = {options, target, .candidate = candidate};
  struct sequence_log log;
  sequence_t sequence = {0};
  struct call_evidence evidence = {options, target->input->invocation->api, &sequence, &log, NULL};
  pending_run(&subject, find_leaks && subject_can_find_leaks(&subject), SEQUENCE_CPU_MS, &log);
  bool clean = outcome_is_normal(subject.result.outcome);
  bool counts = subject.result.outcome != OUTCOME_DROPPED &&
                subject.run.observation.reports.count &&
                sequence_decode(evidence.api, candidate, &sequence);
  faults_t faults = {0};
  VEC_EACH (report, &subject.run.observation.reports) {
    clean &= report->sanitizer == SANITIZER_LEAK;
    evidence.report = report;
    if (!counts || misuse_is_plain(&evidence)) continue;
    pending_add_report(&subject, report, &faults);
    VEC_EACH (fault, &faults) {
      if (fault->pending.is_pending) continue;
      fault->pending = pending_of(&evidence, candidate->size);
      fault->pending.is_refused = misuse_is_refused(&subject.run.observation.reports);
      fault->finding.status = FINDING_UNCONFIRMED;
    }
  }
  if (is_clean) *is_clean = clean;
  sequence_free(&sequence);
  lifted_run_free(&subject.run);
  return faults;
}
