#include "engine/triage/unchanged.h"

#include "engine/triage/leaks.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <inttypes.h>

/* Gives the subject a run that has only reports. */
static void run_to_end(struct subject *subject, bool find_leaks, strings_t *warnings) {
  const struct invocation *invocation = subject->target->input->invocation;
  struct test_process *process =
      test_process_start(subject->options->executors->sandbox,
                         (struct launch){invocation, MODE_SANITIZER, .keeps_output = true,
                                         .finds_leaks = find_leaks, .base = subject->target->base});
  struct bytes output = {0};
  test_process_finish(process, &output);
  text_blank_zeros(&output);
  subject->run = lift_run(&(struct run){.sanitizer_output = bytes_text(&output), .errors = ""});
  const struct skip *failure = test_process_failure(process);
  if (warnings && failure->reason && !process_interrupted() &&
      !subject->run.observation.reports.count) {
    char *reason = skip_text(failure);
    strings_addf(warnings, "%s was not checked under the sanitizers: %s",
                 invocation_test_shown(invocation), reason);
    free(reason);
  }
  bytes_free(&output);
  test_process_end(process);
}

/* An abort or a trap is no news of the sanitizers': the test has either failed by it, or expects
 * it. A test that passes may also expect a crash, or crash only since it is confined; then it does
 * so without the sanitizers too. */
static bool is_news(const struct subject *subject, const struct sanitizer_report *report) {
  enum fault_class fault = report->fault_class;
  if (fault == FAULT_CLASS_ABORT || fault == FAULT_CLASS_ILLEGAL || fault == FAULT_CLASS_BREAKPOINT)
    return false;
  if (fault != FAULT_CLASS_SIGNAL || subject->target->input->invocation->skip_reason) return true;
  struct run run = executor_run(executors_current(subject->options->executors), subject->target,
                                MODE_PLAIN, subject->candidate, (struct run_options){0});
  return run.result.outcome != OUTCOME_FAULT && !process_interrupted();
}

static void warn_if_in_test(const struct subject *subject, const struct sanitizer_report *report,
                            strings_t *warnings) {
  frames_t stack = stack_resolve(subject->options, &report->stack);
  size_t owner = stack_owner(&stack);
  if (owner < stack.count && stack.items[owner].role != ROLE_LIBRARY &&
      report->fault_class != FAULT_CLASS_SIGNAL && !subject_ignores(subject, report)) {
    const struct symbol *place = stack.items[owner].symbol;
    strings_addf(warnings,
                 "test code has a fault before anything is changed: %s in %s at %s:%" PRIu32,
                 report->kind, place->function, path_shown(subject->options->root, place->file),
                 place->line);
  }
  VEC_FREE(&stack);
}

faults_t triage_unchanged(const struct triage_options *options, struct target *target,
                          bool find_leaks, strings_t *warnings) {
  struct subject subject = {options, target, .candidate = &target->input->original};
  find_leaks &= !strings_match(options->ignore, fault_class_kind(FAULT_CLASS_LEAK));
  run_to_end(&subject, find_leaks, warnings);
  faults_t faults = {0};
  bool leaks = false;
  VEC_EACH (report, &subject.run.observation.reports) {
    leaks |= report->sanitizer == SANITIZER_LEAK;
    if (report->sanitizer == SANITIZER_LEAK || !is_news(&subject, report)) continue;
    subject_add_report(&subject, report, &faults);
    if (warnings) warn_if_in_test(&subject, report, warnings);
  }
  if (leaks) { /* only forks of one fork point are sure to give a block the same address */
    subject_run(&subject, (struct run_options){.flags = BATCH_FIND_LEAKS});
    faults_append(&faults, leaks_within_library(&subject));
  }
  lifted_run_free(&subject.run);
  return faults;
}
