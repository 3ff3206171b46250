/* What the hooks share. */
#pragma once

#include "protocol/boundary.h"
#include "runtime/boundary/boundary.h"

extern struct boundary {
  bool enabled;
  struct call_log *log; /* null until a run begins */
} boundary __attribute__((visibility("hidden")));

/* In a hook, the address of its own return address: the frame of whatever its caller calls. */
#define HOOK_FRAME ((uintptr_t)__builtin_frame_address(0) + sizeof(void *))

/* Ends the run. Nothing on the stack below `frame` is needed any more. */
_Noreturn void boundary_end_run(uintptr_t frame);

/* Whether this thread is in a call from test code into the library, at any depth. */
bool calls_under_way(void);
/* Control is in test code above `frame`: a call that was made at or below it has been unwound. */
void calls_unwind(uintptr_t frame);

/* The run that has just begun is to end with its test case. */
void frames_end_run_with_case(void);
