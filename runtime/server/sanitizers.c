#include "runtime/server/sanitizers.h"

#include "runtime/arch/catch_frame.h"
#include "runtime/boundary/calls.h"
#include "runtime/boundary/state.h"

#include <stddef.h>
#include <unwind.h>

__attribute__((weak)) void __sanitizer_set_report_fd(void *fd);
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);
__attribute__((weak)) int __lsan_do_recoverable_leak_check(void);

static int64_t heap_at_start;

static int64_t heap_size(void) {
  return __sanitizer_get_current_allocated_bytes
             ? (int64_t)__sanitizer_get_current_allocated_bytes()
             : 0;
}

void sanitizers_begin_run(int report_fd) {
  if (__sanitizer_set_report_fd) __sanitizer_set_report_fd((void *)(intptr_t)report_fd);
  heap_at_start = heap_size();
}

/* An exception that nothing catches unwinds no frame, so what it would leak does not show. When the
 * run is to end with the call that threw, or is examined for what escapes, we catch it, and end the
 * run there. */
__attribute__((used)) static _Unwind_Reason_Code catch_last_call(int version,
                                                                 _Unwind_Action action) {
  (void)version;
  const struct call_log *log = boundary.log;
  if (!log || !calls_under_way() || action & _UA_FORCE_UNWIND ||
      (log->rules.last_moment != 2 * __symsan_call_count && !log->properties.examines))
    return _URC_CONTINUE_UNWIND;
  if (action & _UA_CLEANUP_PHASE) calls_unwind(UINTPTR_MAX);
  return _URC_HANDLER_FOUND;
}

ARCH_CATCH_FRAME(sanitizers_catch_frame, catch_last_call);

/* Clears the stack below the caller, where dead pointers would hide leaks. */
__attribute__((noinline)) static void forget_frames(void) {
  volatile uint64_t frames[1024];
  for (size_t i = 0; __lsan_do_recoverable_leak_check && i < sizeof frames / sizeof *frames; i++)
    frames[i] = 0;
}

int sanitizers_call_main(main_function *main, int argc, char **argv, char **environment) {
  int status = sanitizers_catch_frame(argc, argv, environment, main);
  forget_frames();
  return status;
}

int64_t sanitizers_find_leaks(int64_t usual_growth) {
  int64_t growth = heap_size() - heap_at_start;
  if (!__lsan_do_recoverable_leak_check || growth == usual_growth ||
      (growth <= 0 && growth < usual_growth))
    return 0;
  __lsan_do_recoverable_leak_check();
  return growth;
}
