/* The state that the boundary's hooks share, and their two ways to end a run. */
#pragma once

#include "protocol/boundary.h"
#include "protocol/calls.h"
#include "runtime/arch/stack.h"
#include "runtime/base/input.h"
#include "runtime/base/test_state.h"

extern struct boundary {
  bool enabled;
  struct call_log *log;                /* null until a run begins */
  struct candidate input;              /* of the run */
  const void *input_block;             /* where the test finds it, if it is a literal */
  const struct literal *input_literal; /* which that is, unless it lies in a table */
  /* See struct boundary_callbacks. */
  const struct candidate *(*announce)(const struct reached_input *input);
  void (*end_run)(void);
  void (*drop_run)(void);
  void (*note_callee)(uint32_t callee);
} boundary __attribute__((visibility("hidden")));

/* The frame of this thread's call from test code into the library; 0 if it is in none. */
extern THREAD_LOCAL uintptr_t boundary_call_frame __attribute__((visibility("hidden")));

static inline _Noreturn void boundary_end_run(void) {
  boundary.end_run();
  __builtin_unreachable();
}

/* The test has gone wrong at the call with this number, which may end the run. */
static inline void boundary_go_wrong(uint32_t number) {
  struct call_log *log = boundary.log;
  if (!log->summary.went_wrong) log->summary.went_wrong = number;
  if (log->rules.mode == CALLS_STOP || !number) boundary_end_run();
}

/* As boundary_end_run, but first clears the stack below `frame` if there is a leak checker. That
 * scans the stack, where dead frames would keep pointers that the program has lost. */
_Noreturn void boundary_end_run_at(uintptr_t frame);
