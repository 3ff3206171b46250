#include "engine/triage/failures/trial.h"

#include "engine/api/print.h"
#include "engine/execute/sanitizer_output.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <inttypes.h>

struct failing_run failure_trial_run(struct failure_trial *trial, const struct bytes *bytes,
                                     struct run_options options) {
  struct subject subject = trial->sound.subject;
  subject.run = (struct lifted_run){0};
  if (bytes) subject.candidate = bytes;
  subject.failure = options.failure;
  subject.guide = &trial->guide;
  options.go_on = true;
  options.cpu_limit_ms = FAILURE_SANITIZED_CPU_MS;
  if (!subject_can_find_leaks(&subject)) options.flags &= ~BATCH_FIND_LEAKS;
  struct run run = subject_try(&subject, options);
  trial->runs++;
  subject.run = lift_run(&run);
  subject.result = run.result;
  if (options.lists_failures) trial->guide = run.failures->guide;
  return (struct failing_run){subject, run.failures->summary,
                              run.sequence ? *run.sequence : (struct sequence_log){0},
                              sanitizer_output_parse_stack(run.failures->stack),
                              sanitizer_output_parse_stack(run.failures->opening_stack)};
}

void failing_run_free(struct failing_run *run) {
  lifted_run_free(&run->subject.run);
  code_addresses_free(&run->stack);
  code_addresses_free(&run->opening_stack);
}

struct failure_trial *failure_trial_start(const struct triage_options *options,
                                          struct target *target, const struct bytes *bytes) {
  struct failure_trial *trial = xcalloc(1, sizeof *trial);
  trial->sound.subject = (struct subject){options, target, .candidate = bytes};
  bool is_sequence = target->input->kind->is_sequence;
  trial->sound = failure_trial_run(
      trial, NULL,
      (struct run_options){.lists_failures = true, .flags = is_sequence ? BATCH_FIND_LEAKS : 0});
  trial->is_usable =
      outcome_is_normal(trial->sound.subject.result.outcome) &&
      (!is_sequence || sequence_decode(target->input->invocation->api, bytes, &trial->sequence));
  VEC_EACH (report, &trial->sound.subject.run.observation.reports) {
    frames_t stack = stack_resolve(options, &report->stack);
    /* A changed input may well fail the test's own assertion. */
    trial->is_usable &=
        report->sanitizer == SANITIZER_LEAK || !stack_has_role(&stack, ROLE_LIBRARY);
    VEC_FREE(&stack);
  }
  return trial;
}

void failure_trial_free(struct failure_trial *trial) {
  failing_run_free(&trial->sound);
  sequence_free(&trial->sequence);
  free(trial);
}

bool failure_is_reported(const struct failure_trial *trial, const struct failing_run *run) {
  return run->summary.end != FAILED_CALL_RETURNED ||
         !observations_agree_on_call(&trial->sound.subject.run.observation,
                                     &run->subject.run.observation, run->summary.call);
}

static char *describe(const struct failing_run *run) {
  const struct fallible *fallible = &fallibles[run->summary.function];
  struct failure failure = run->subject.failure;
  char *name = symbolizer_demangle(fallible->name);
  struct bytes text = {0};
  bytes_printf(&text, "%.*s %s", (int)strcspn(name, "("), name,
               failure.way == FAILURE_SHORT           ? "returns a short count"
               : fallible->operation == OPERATION_NEW ? "throws std::bad_alloc"
                                                      : "fails");
  if (failure.occurrence > 1)
    bytes_printf(&text, " at call %" PRIu32 " from there", failure.occurrence);
  if (failure.way == FAILURE_PERSISTS) bytes_printf(&text, ", and so do the later ones");
  free(name);
  return (char *)text.data;
}

/* The line that asks for what fails, past any wrappers of the allocator. */
static uint64_t hash_origin(const frames_t *stack) {
  const struct stack_frame *frame = stack_past_allocators(stack);
  return frame ? hash_text(frame->symbol->linkage_name, frame->symbol->line) : 0;
}

struct fault failure_fault(const struct failure_trial *trial, const struct failing_run *run,
                           struct fault fault, enum expectation expectation) {
  const struct triage_options *options = run->subject.options;
  const struct api *api = run->subject.target->input->invocation->api;
  enum fallible_operation operation = fallibles[run->summary.function].operation;
  frames_t stack = stack_resolve(options, &run->stack);
  fault.failure = run->subject.failure;
  fault.failure_origin = hash_origin(&stack);
  fault.expectations =
      (struct expectations){expectation, operation <= OPERATION_NEW ? RESOURCE_MEMORY : RESOURCE_IO,
                            operation == OPERATION_NEW && run->summary.end != FAILED_CALL_RETURNED};
  fault.finding.cause = CAUSE_FAILURE;
  fault.finding.status = fault.doubt ? FINDING_UNCONFIRMED : FINDING_CONFIRMED;
  fault.finding.failure = describe(run);
  fault.finding.failure_stack = stack_shown(options, &stack);
  if (api) {
    fault.finding.calls = sequence_print_run(api, &trial->sequence, &run->steps);
    stack_drop_callers(&stack, &fault.finding.failure_stack);
  }
  VEC_FREE(&stack);
  return fault;
}
