#include "engine/triage/failures/examine.h"

#include "engine/triage/calls/misuse.h"
#include "engine/triage/failures/leaks.h"
#include "engine/triage/failures/short_reads.h"
#include "support/table.h"
#include "support/tuning.h"

#include <string.h>

/* Where the run was when it made a report. */
enum stage { IN_FAILED_CALL, IN_DESTROYING, IN_LATER_USE };

struct examination {
  struct failure_trial *trial;
  struct failing_run run;
  /* The same calls without the failed one, which ideally does nothing. What this run has too is
   * the doing of the test, or of our destroying. */
  struct failing_run control;
  bool has_control;
  struct bytes control_bytes;
  faults_t faults;
};

static bool is_sequence(const struct examination *examination) {
  return examination->trial->sequence.count;
}

static size_t failed_step(const struct sequence_log *log) {
  size_t step = 0;
  while (step + 1 < log->step_count && !log->steps[step + 1].is_after_failure)
    step++;
  return step;
}

static const struct failing_run *control_of(struct examination *examination) {
  if (examination->has_control) return &examination->control;
  struct run_options options = {.flags = BATCH_FIND_LEAKS,
                                .skipped_call = examination->run.summary.call};
  if (is_sequence(examination)) {
    sequence_t shorter = sequence_copy(&examination->trial->sequence);
    sequence_remove(&shorter, failed_step(&examination->run.steps));
    sequence_encode(&shorter, &examination->control_bytes);
    sequence_free(&shorter);
    options.skipped_call = 0;
  }
  examination->control = failure_trial_run(
      examination->trial, is_sequence(examination) ? &examination->control_bytes : NULL, options);
  examination->has_control = true;
  return &examination->control;
}

static bool has_like(const struct failing_run *run, const struct sanitizer_report *report) {
  VEC_EACH (other, &run->subject.run.observation.reports) {
    /* Beyond these, the stack is the test's or ours. */
    bool same = strcmp(other->kind, report->kind) == 0;
    for (size_t i = 0; same && i < FAILURE_COMPARED_FRAMES && i < report->stack.count; i++)
      same =
          i < other->stack.count && other->stack.items[i].offset == report->stack.items[i].offset;
    if (same) return true;
  }
  return false;
}

static bool has_asan_report(const struct failing_run *run) {
  VEC_EACH (report, &run->subject.run.observation.reports)
    if (report->sanitizer == SANITIZER_ADDRESS) return true;
  return false;
}

static bool is_due_to_failure(struct examination *examination,
                              const struct sanitizer_report *report) {
  if (has_like(&examination->trial->sound, report)) return false;
  bool ended_in_failed_call = examination->run.summary.end == FAILED_CALL_UNFINISHED;
  if (ended_in_failed_call) return true;
  const struct failing_run *control = control_of(examination);
  return outcome_is_normal(control->subject.result.outcome) && !has_asan_report(control) &&
         !has_like(control, report);
}

/* UBSan lets a run go on, so its reports may be from earlier than the end. */
static enum stage stage_of(const struct examination *examination,
                           const struct sanitizer_report *report) {
  const struct failing_run *run = &examination->run;
  if (run->summary.end == FAILED_CALL_UNFINISHED) return IN_FAILED_CALL;
  if (report->sanitizer == SANITIZER_UNDEFINED) {
    frames_t own = stack_resolve(run->subject.options, &report->stack),
             failed = stack_resolve(run->subject.options, &run->stack);
    const struct stack_frame *entered = stack_entered(&own),
                             *failed_entered = stack_entered(&failed);
    bool is_same = entered && failed_entered &&
                   strcmp(entered->symbol->linkage_name, failed_entered->symbol->linkage_name) == 0;
    VEC_FREE(&own);
    VEC_FREE(&failed);
    return is_same ? IN_FAILED_CALL : IN_LATER_USE;
  }
  size_t last = (size_t)run->steps.step_count - 1;
  const sequence_t *sequence = &examination->trial->sequence;
  return run->summary.is_destroying ||
                 (last < sequence->count && step_releases(&sequence->items[last]))
             ? IN_DESTROYING
             : IN_LATER_USE;
}

/* Whether the test's last call got a null where it gets none when nothing fails. */
static bool passes_on_null(const struct examination *examination) {
  const struct program *program = &examination->run.subject.run.program;
  const struct call *call = program_call(program, program->call_count);
  const struct call *sound =
      program_call(&examination->trial->sound.subject.run.program, program->call_count);
  if (!call || !sound || call->site != sound->site) return true;
  for (size_t i = 0; i < call->arguments.count && i < sound->arguments.count; i++)
    if (call->arguments.items[i].words[0] < NULL_OBJECT_BYTES &&
        sound->arguments.items[i].words[0] >= NULL_OBJECT_BYTES)
      return true;
  return false;
}

static bool is_misuse(const struct examination *examination,
                      const struct sanitizer_report *report) {
  const struct subject *subject = &examination->run.subject;
  if (!is_sequence(examination)) return false;
  struct call_evidence evidence = {subject->options, subject->target->input->invocation->api,
                                   &examination->trial->sequence, &examination->run.steps, report};
  return subject->result.outcome == OUTCOME_DROPPED || fault_class_is_limit(report->fault_class) ||
         misuse_doubts(&evidence, 0) & ~STEP_PASSES_NULL ||
         (report->fault_class != FAULT_CLASS_ABORT && misuse_remains(&evidence));
}

/* One in a function that led to the failure is how the library checks for it. */
static bool is_distant_assertion(const struct failing_run *run, const struct fault *fault) {
  frames_t stack = stack_resolve(run->subject.options, &run->stack);
  bool is_distant = fault->fault_class == FAULT_CLASS_ASSERTION;
  VEC_EACH (frame, &stack)
    is_distant &= strcmp(frame->symbol->function, fault->finding.place.function) != 0;
  VEC_FREE(&stack);
  return is_distant;
}

static bool is_refusal(enum fault_class fault_class) {
  return fault_class == FAULT_CLASS_ABORT || fault_class == FAULT_CLASS_ASSERTION ||
         fault_class == FAULT_CLASS_UNCAUGHT || fault_class == FAULT_CLASS_ILLEGAL ||
         fault_class == FAULT_CLASS_BREAKPOINT;
}

/* Takes the fault. */
static void judge(struct examination *examination, const struct sanitizer_report *report,
                  struct fault fault) {
  const struct failing_run *run = &examination->run;
  enum stage stage = stage_of(examination, report);
  bool is_null = fault.fault_class == FAULT_CLASS_SIGNAL && report->address < NULL_OBJECT_BYTES;
  bool refuses = is_refusal(fault.fault_class);
  if (fault_class_is_limit(fault.fault_class) ||
      (refuses && (stage != IN_FAILED_CALL || !is_distant_assertion(run, &fault))) ||
      (stage == IN_LATER_USE && is_null && !is_sequence(examination) &&
       passes_on_null(examination)) ||
      is_misuse(examination, report) || !is_due_to_failure(examination, report)) {
    finding_free(&fault.finding);
    return;
  }
  fault.doubt = refuses                 ? DOUBT_ASSERTS_AFTER_FAILURE
                : stage == IN_LATER_USE ? DOUBT_USED_AFTER_FAILURE
                                        : DOUBT_NONE;
  if (stage == IN_DESTROYING) {
    char *message = xformat("%s, when the call's objects are destroyed", fault.finding.message);
    free(fault.finding.message);
    fault.finding.message = message;
  }
  if (is_sequence(examination)) {
    frames_t stack = stack_resolve(run->subject.options, &report->stack);
    stack_drop_callers(&stack, &fault.finding.stack);
    VEC_FREE(&stack);
  }
  VEC_PUSH(&examination->faults,
           failure_fault(examination->trial, run, fault,
                         is_null || fault.doubt ? EXPECTS_MOST_HANDLED : EXPECTS_SOME_CHECK));
}

static void examine_reports(struct examination *examination) {
  const struct failing_run *run = &examination->run;
  size_t leaks = 0;
  VEC_EACH (report, &run->subject.run.observation.reports) {
    faults_t shown = {0};
    if (report->sanitizer != SANITIZER_LEAK)
      subject_add_report(&run->subject, report, &shown);
    else if (run->summary.call && leaks++ < LEAKS_BISECTED_PER_RUN &&
             !is_misuse(examination, report) && is_due_to_failure(examination, report))
      failure_add_leak(examination->trial, run, report, &examination->faults);
    VEC_EACH (fault, &shown)
      judge(examination, report, *fault);
    VEC_FREE(&shown);
  }
}

static bool ends_cleanly(const struct failing_run *run) {
  bool is_clean = run->summary.has_happened && run->subject.result.outcome <= OUTCOME_EXITED;
  VEC_EACH (report, &run->subject.run.observation.reports)
    is_clean &= report->sanitizer == SANITIZER_LEAK;
  return is_clean;
}

/* The test goes on as it is written, which uses the objects again unless it checks. */
static bool may_go_on(const struct examination *examination) {
  const struct failing_run *run = &examination->run;
  return !is_sequence(examination) && run->summary.call &&
         run->summary.end == FAILED_CALL_RETURNED &&
         run->summary.call < examination->trial->sound.subject.run.program.call_count &&
         !(run->summary.initialises && failure_is_reported(examination->trial, run));
}

faults_t failure_examine(struct failure_trial *trial, struct failure failure, bool *is_clean) {
  if (is_clean) *is_clean = false;
  if (!trial->is_usable) return (faults_t){0};
  struct examination *examination = xcalloc(1, sizeof *examination);
  struct failing_run *run = &examination->run;
  examination->trial = trial;
  *run = failure_trial_run(trial, NULL,
                           (struct run_options){.flags = BATCH_FIND_LEAKS, .failure = failure});
  if (is_clean) *is_clean = ends_cleanly(run);
  if (run->summary.has_happened) examine_reports(examination);
  if (ends_cleanly(run)) {
    failure_add_open_descriptor(trial, run, &examination->faults);
    failure_add_short_read(trial, run, &examination->faults);
  }
  if (ends_cleanly(run) && !examination->faults.count && may_go_on(examination)) {
    failing_run_free(run);
    *run = failure_trial_run(
        trial, NULL, (struct run_options){.failure = failure, .later_calls = FAILURE_LATER_CALLS});
    if (run->summary.has_happened) examine_reports(examination);
  }
  faults_t faults = examination->faults;
  failing_run_free(run);
  failing_run_free(&examination->control);
  bytes_free(&examination->control_bytes);
  free(examination);
  return faults;
}

faults_t failure_triage(const struct triage_options *options, struct target_candidate candidate) {
  struct failure_trial *trial = failure_trial_start(options, candidate.target, candidate.bytes);
  faults_t faults = failure_examine(trial, candidate.failure, NULL);
  failure_trial_free(trial);
  return faults;
}

/* The function that loses an older block is not known. It is likely one that loses new ones too. */
static bool repeats_leak(const faults_t *faults, const struct fault *fault) {
  VEC_EACH (other, faults)
    VEC_EACH (frame, &fault->finding.failure_stack)
      if (fault->is_of_older_block && other->fault_class == FAULT_CLASS_LEAK &&
          !other->is_of_older_block && strcmp(frame->function, other->finding.place.function) == 0)
        return true;
  return false;
}

void failure_faults_select(faults_t *faults, const struct policy *policy) {
  faults_t kept = {0}, dropped = {0};
  struct table origins = {0};
  faults_sort(faults);
  VEC_EACH (fault, faults) {
    bool counts = policy_meets(policy, fault->expectations) && !repeats_leak(faults, fault) &&
                  (table_add(&origins, fault->failure_origin) || !fault->doubt);
    faults_t *list = counts ? &kept : &dropped;
    VEC_PUSH(list, *fault);
  }
  table_free(&origins);
  faults_free(&dropped);
  VEC_FREE(faults);
  *faults = kept;
}
