/* Each test function keeps the state of its caller in its own frame, so there is no stack of ours
 * to overflow. Frames that an exception or longjmp skipped are recognised by their addresses. */
#include "runtime/boundary/frames.h"

#include "runtime/boundary/call_trace.h"
#include "runtime/boundary/calls.h"
#include "runtime/boundary/state.h"

/* Frames are aligned, which leaves the low bits of the saved state free. */
enum { WAS_IN_TEST = 1, IS_REGISTERED = 2, STATE_BITS = 3 };

/* The innermost test case; 0 if there is none. */
static THREAD_LOCAL uintptr_t case_frame;

/* Set only in the thread that the run began in. */
static THREAD_LOCAL struct {
  bool ends_with_case;
  uintptr_t first_case; /* the innermost that has been active since the start, or 0 */
} run;

void frames_end_run_with_case(void) {
  run.ends_with_case = true;
  run.first_case = case_frame;
}

/* An input that was set up outside any case may be meant for any later one, so a framework's
 * next case ends the run only once the input is known to have been read. */
static void end_case(uintptr_t frame, uintptr_t outer_case, bool registered) {
  if (!boundary.log) return;
  /* When locating a leak, stop at the end of this case. A later case would overwrite the stack, and
   * seem to leak what this one dropped. */
  if (boundary.log->rules.last_moment && __symsan_call_count) boundary_end_run_at(ARCH_FRAME);
  if (!run.ends_with_case) return;
  if (run.first_case && frame >= run.first_case) {
    if (__symsan_call_count) boundary_end_run_at(ARCH_FRAME);
    run.first_case = outer_case;
  } else if (registered && !outer_case) {
    uint32_t reader = boundary.log->rules.reader;
    if (reader && __symsan_call_count >= reader) boundary_end_run_at(ARCH_FRAME);
  }
}

/* Every test function at or below `frame` is gone. */
static void unwind_cases(uintptr_t frame) {
  if (!case_frame || case_frame > frame) return;
  case_frame = 0;
  end_case(frame, 0, true);
}

EXPORTED uintptr_t __symsan_enter(uintptr_t frame, uint32_t kind) {
  if (!boundary.enabled) return 0;
  calls_unwind(frame - 1); /* a callback shares the call's frame if it is a tail call */
  unwind_cases(frame);
  if (call_trace) call_trace_enter(ARCH_FRAME, frame, kind != FRAME_HELPER);
  uintptr_t outer = case_frame | (__symsan_in_test ? WAS_IN_TEST : 0);
  __symsan_in_test = true;
  if (kind != FRAME_HELPER && !calls_under_way()) case_frame = frame;
  return outer | (kind == FRAME_REGISTERED_CASE ? IS_REGISTERED : 0);
}

EXPORTED void __symsan_leave(uintptr_t frame, uintptr_t outer) {
  if (!boundary.enabled) return;
  calls_unwind(frame - 1);
  if (call_trace) call_trace_leave(frame);
  uintptr_t outer_case = outer & ~(uintptr_t)STATE_BITS;
  if (case_frame != outer_case && case_frame) end_case(frame, outer_case, outer & IS_REGISTERED);
  case_frame = outer_case;
  __symsan_in_test = outer & WAS_IN_TEST;
}

EXPORTED void __symsan_land(void) {
  if (!boundary.enabled) return;
  calls_unwind(ARCH_FRAME);
  unwind_cases(ARCH_FRAME);
  __symsan_in_test = true;
}

/* Changed inputs often fail the test's assertions, and ending here is cheaper than SIGABRT. */
EXPORTED void __symsan_give_up(void) {
  if (boundary.log && boundary.log->rules.mode == CALLS_STOP) boundary_end_run();
}
