#include "runtime/server/leak_watch.h"

#include "runtime/arch/return_stub.h"
#include "runtime/boundary/state.h"

#include <unwind.h>

__attribute__((weak)) int
__sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                          void (*on_free)(const volatile void *));
/* ASan brings the unwinder in, and no other variant needs it. */
#pragma weak _Unwind_Backtrace
#pragma weak _Unwind_GetCFA
#pragma weak _Unwind_GetIP

static struct leak_watch *watch;

/* Kept where the leak checker sees it: the caller has not stored it yet. */
static volatile uint64_t result[2];

__attribute__((used)) static _Noreturn void on_return(uint64_t first, uint64_t second,
                                                      uintptr_t frame) {
  if (watch->result_words > 0) result[0] = first;
  if (watch->result_words > 1) result[1] = second;
  watch->state = LEAK_WATCH_RETURNED;
  boundary_end_run_at(frame);
}

ARCH_RETURN_STUB(leak_watch_stub, on_return);

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context) {
  uint32_t *matches = context;
  uintptr_t address = _Unwind_GetIP(frame), *slot = arch_return_slot(_Unwind_GetCFA(frame));
  if (address % LEAK_WATCH_PAGE != watch->return_offset || *slot != address ||
      (*matches)++ < watch->inner_matches)
    return _URC_NO_REASON;
  *slot = (uintptr_t)leak_watch_stub;
  watch->state = LEAK_WATCH_ARMED;
  return _URC_END_OF_STACK;
}

static void on_malloc(const volatile void *block, size_t size) {
  (void)size;
  if ((uintptr_t)block != watch->block) return;
  watch->call = __symsan_call_count;
  if (++watch->allocations == watch->allocation) _Unwind_Backtrace(visit_frame, &(uint32_t){0});
}

static void on_free(const volatile void *block) { (void)block; }

void leak_watch_begin(struct leak_watch *shared) {
  if (!shared->block || !__sanitizer_install_malloc_and_free_hooks || !_Unwind_Backtrace) return;
  watch = shared;
  __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}
