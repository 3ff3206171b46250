#include "engine/triage/failures/leaks.h"

#include "engine/triage/leaks.h"

#include <string.h>

/* For a block that was there before the failed call, or that it left to be lost in destroying. A
 * failed realloc is where such a block is usually overwritten. */
static const struct stack_frame *loser_of_older_block(const struct failing_run *run,
                                                      const frames_t *failed) {
  bool resizes = fallibles[run->summary.function].traits & FALLIBLE_RESIZES;
  return resizes ? stack_past_allocators(failed) : stack_entered(failed);
}

/* A call that does not return takes frames of the test with it, and what only those held. */
void failure_add_leak(const struct failure_trial *trial, const struct failing_run *run,
                      const struct sanitizer_report *report, faults_t *faults) {
  if (!leak_is_from_library(&run->subject, report)) return;
  struct leaked_block block = {&run->subject, .report = report};
  leaked_block_find(&block);
  frames_t failed = stack_resolve(run->subject.options, &run->stack);
  struct leak_place place = {LEAK_HANDED_ON, NULL};
  bool is_of_failed_call = block.allocation && block.call == run->summary.call;
  if (is_of_failed_call) place = leak_place_find(&block);
  bool is_dropped = place.ending == LEAK_ON_RETURN || place.ending == LEAK_ON_THROW;
  if (!is_dropped)
    place.frame =
        run->summary.end == FAILED_CALL_RETURNED ? loser_of_older_block(run, &failed) : NULL;
  if (place.frame) {
    struct fault fault = leak_fault(&block, place.frame->symbol);
    fault.is_of_older_block =
        !is_dropped && !(fallibles[run->summary.function].traits & FALLIBLE_RESIZES);
    if (trial->sequence.count) stack_drop_callers(&block.stack, &fault.finding.stack);
    VEC_PUSH(faults, failure_fault(trial, run, fault, EXPECTS_MOST_HANDLED));
  }
  VEC_FREE(&failed);
  VEC_FREE(&block.stack);
}

/* The innermost function that both stacks are in, from the same callers; or null. */
static const struct stack_frame *common_frame(const frames_t *stack, const frames_t *other) {
  const struct stack_frame *common = NULL;
  for (size_t back = 1; back <= stack->count && back <= other->count; back++) {
    const struct stack_frame *frame = &stack->items[stack->count - back];
    const struct symbol *theirs = other->items[other->count - back].symbol;
    if (strcmp(frame->symbol->linkage_name, theirs->linkage_name) != 0) break;
    if (frame->role == ROLE_LIBRARY) common = frame;
    if (frame->symbol->line != theirs->line) break;
  }
  return common;
}

/* One that a release closes may be in the call's new object, unless the call says that it failed.
 */
void failure_add_open_descriptor(const struct failure_trial *trial, const struct failing_run *run,
                                 faults_t *faults) {
  const struct triage_options *options = run->subject.options;
  const struct failure_summary *summary = &run->summary;
  const char *kind = fault_class_kind(FAULT_CLASS_DESCRIPTOR_LEAK);
  if (!summary->left_open || summary->end == FAILED_CALL_JUMPED ||
      strings_match(options->ignore, kind) ||
      (summary->left_open == CLOSED_BY_RELEASE && !failure_is_reported(trial, run)))
    return;
  frames_t opening = stack_resolve(options, &run->opening_stack),
           failed = stack_resolve(options, &run->stack);
  const struct stack_frame *place = common_frame(&opening, &failed);
  if (!place) place = stack_entered(&opening);
  if (place) {
    struct finding finding = stack_finding(options, &opening, place->symbol, kind, true);
    finding.message = xstrdup("the file that is opened here is left open");
    if (trial->sequence.count) stack_drop_callers(&opening, &finding.stack);
    VEC_PUSH(faults,
             failure_fault(trial, run,
                           subject_fault(&run->subject, FAULT_CLASS_DESCRIPTOR_LEAK, finding),
                           EXPECTS_MOST_HANDLED));
  }
  VEC_FREE(&opening);
  VEC_FREE(&failed);
}
