#include "runtime/trace/state.h"

#include <sys/mman.h>

EXPORTED struct tracer tracer;
EXPORTED THREAD_LOCAL struct thread_state __symsan_thread;

void *reserve_pages(size_t size) {
  void *pages =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return NULL;
  madvise(pages, size, MADV_NOHUGEPAGE); /* they are touched sparsely, and copied by each fork */
  madvise(pages, size, MADV_DONTDUMP);
  return pages;
}
