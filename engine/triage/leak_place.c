#include "engine/triage/leak_place.h"

#include "engine/execute/sanitizer_output.h"
#include "engine/triage/aborts.h"

static struct run run_watching(const struct leaked_block *block, struct leak_watch watch) {
  watch.block = block->report->object_start;
  return subject_try(block->subject,
                     (struct run_options){.flags = watch.allocation ? BATCH_FIND_LEAKS : 0,
                                          .go_on = true,
                                          .last_moment = block->last_moment,
                                          .leak_watch = watch});
}

void leaked_block_find(struct leaked_block *block) {
  block->stack = stack_resolve(block->subject->options, &block->report->stack);
  struct leak_watch counted = run_watching(block, (struct leak_watch){0}).leak_watch;
  block->allocation = counted.allocations;
  block->call = counted.call;
}

/* A report gives the address of a call's last byte, which is one before the return address. */
static uint32_t return_offset(const struct code_address *address) {
  return (address->offset + 1) % LEAK_WATCH_PAGE;
}

/* The watch ends the stack for the unwinder, so an exception that comes that far is not caught. */
static bool library_threw(const struct triage_options *options, const struct run *run) {
  sanitizer_reports_t reports = sanitizer_output_parse(run->sanitizer_output);
  bool threw = abort_is_library_throw(options, &reports);
  sanitizer_reports_free(&reports);
  return threw;
}

/* How the function of a frame that is not inlined is left. */
static enum leak_ending ending_of(const struct leaked_block *block,
                                  const struct stack_frame *frame) {
  const struct code_address *caller = frame->address + 1;
  struct leak_watch watch = {.allocation = block->allocation,
                             .return_offset = return_offset(caller),
                             .result_words = stack_signature(frame).result_words};
  for (const struct code_address *inner = block->report->stack.items; inner < caller; inner++)
    watch.inner_matches += return_offset(inner) == watch.return_offset;
  struct run run = run_watching(block, watch);
  if (run.leak_watch.state == LEAK_WATCH_ARMED)
    return library_threw(block->subject->options, &run) ? LEAK_ON_THROW : LEAK_NEVER_RETURNS;
  bool lost = run.leak_watch.state == LEAK_WATCH_RETURNED &&
              sanitizer_output_lists_block(run.sanitizer_output, block->report->object_start);
  return lost ? LEAK_ON_RETURN : LEAK_HANDED_ON;
}

/* Inlined functions do not return, so their types must tell. Of the frames from `first` to `last`,
 * which share an address, gives the library's innermost that cannot hand a block on, or else its
 * outermost; or null. */
static const struct stack_frame *choose_inlined(const struct stack_frame *first,
                                                const struct stack_frame *last) {
  const struct stack_frame *chosen = NULL;
  for (const struct stack_frame *frame = first; frame <= last; frame++) {
    if (frame->role != ROLE_LIBRARY) continue;
    chosen = frame;
    if (frame < last && !stack_signature(frame).gives_pointer) break;
  }
  return chosen;
}

struct leak_place leak_place_find(const struct leaked_block *block) {
  const frames_t *stack = &block->stack;
  for (size_t i = 0; block->allocation && i + 1 < stack->count; i++) {
    const struct stack_frame *frame = &stack->items[i];
    if (frame[1].depth) continue; /* it is inlined in the next */
    const struct stack_frame *chosen = choose_inlined(frame - frame->depth, frame);
    enum leak_ending ending = chosen ? ending_of(block, frame) : LEAK_HANDED_ON;
    if (ending != LEAK_HANDED_ON) return (struct leak_place){ending, chosen};
  }
  return (struct leak_place){LEAK_HANDED_ON, stack_entered(stack)};
}
