#include "runtime/server/sanitizers.h"

#include <stddef.h>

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

void sanitizers_forget_frames(void) {
  volatile uint64_t frames[1024];
  for (size_t i = 0; __lsan_do_recoverable_leak_check && i < sizeof frames / sizeof *frames; i++)
    frames[i] = 0;
}

int64_t sanitizers_find_leaks(int64_t usual_growth) {
  int64_t growth = heap_size() - heap_at_start;
  if (!__lsan_do_recoverable_leak_check || growth == usual_growth ||
      (growth <= 0 && growth < usual_growth))
    return 0;
  __lsan_do_recoverable_leak_check();
  return growth;
}
