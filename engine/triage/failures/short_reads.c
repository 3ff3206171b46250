#include "engine/triage/failures/short_reads.h"

#include "support/hash.h"

enum { SHORT_READ_REPEATS = 8 };

/* Of its branches, its calls and its end, in the coverage variant. */
static uint64_t hash_behaviour(const struct subject *subject, struct run_options options) {
  options.go_on = options.keep_calls = true;
  options.later_calls = UINT32_MAX;
  struct run run = executor_run(executors_current(subject->options->executors), subject->target,
                                MODE_COVERAGE, subject->candidate, options);
  uint64_t hash = executor_hash_behaviour(&run);
  for (uint32_t i = 0; i < run.hit_count; i++)
    hash += hash_number(run.hits[i].site, run.hits[i].bit);
  return hash;
}

/* A short count alone changes nothing, and the missing bytes do. That must hold every time, since
 * the branches of a program with threads differ from run to run. */
static bool uses_missing_bytes(const struct subject *subject) {
  uint64_t sound = hash_behaviour(subject, (struct run_options){0});
  for (int i = 0; i < SHORT_READ_REPEATS; i++)
    if (hash_behaviour(subject, (struct run_options){.failure = subject->failure,
                                                     .delivers = true}) != sound ||
        hash_behaviour(subject, (struct run_options){.failure = subject->failure}) == sound)
      return false;
  return true;
}

void failure_add_short_read(const struct failure_trial *trial, const struct failing_run *run,
                            faults_t *faults) {
  const struct subject *subject = &run->subject;
  const char *kind = fault_class_kind(FAULT_CLASS_SHORT_READ);
  if (subject->failure.way != FAILURE_SHORT ||
      fallibles[run->summary.function].operation != OPERATION_READ ||
      strings_match(subject->options->ignore, kind))
    return;
  if (!uses_missing_bytes(subject)) return;
  frames_t stack = stack_resolve(subject->options, &run->stack);
  size_t owner = stack_owner(&stack);
  if (owner < stack.count && stack.items[owner].role == ROLE_LIBRARY) {
    struct finding finding =
        stack_finding(subject->options, &stack, stack.items[owner].symbol, kind, false);
    finding.message =
        xstrdup("the count is not looked at, and bytes that were never read are used");
    if (trial->sequence.count) stack_drop_callers(&stack, &finding.stack);
    VEC_PUSH(faults,
             failure_fault(trial, run, subject_fault(subject, FAULT_CLASS_SHORT_READ, finding),
                           EXPECTS_MOST_HANDLED));
  }
  VEC_FREE(&stack);
}
