#include "runtime/boundary/state.h"

#include "support/tuning.h"

struct boundary boundary;
THREAD_LOCAL uintptr_t boundary_call_frame;

__attribute__((weak)) int __lsan_do_recoverable_leak_check(void);

void boundary_end_run_at(uintptr_t frame) {
  if (!__lsan_do_recoverable_leak_check) boundary_end_run();
  arch_wipe_stack_and_call(frame, RUNTIME_WIPED_STACK_BYTES, boundary.end_run);
}
