/* What every model needs: the real function, and the way back to its caller. */
#include "runtime/models/model.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* A C++ library that was loaded privately is not among those that come next. */
void *find_real(const char *symbol) {
  int saved_errno = errno;
  void *real = dlsym(RTLD_NEXT, symbol);
  if (!real) real = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD), symbol);
  errno = saved_errno;
  return real;
}

size_t real_strnlen(const char *text, size_t limit) {
  return REAL_AS(strnlen, "strnlen")(text, limit);
}

uint64_t give(uint64_t result, struct term term) {
  label_t label = explained(result, term).label;
  __symsan_thread.slots[SLOT_RESULT] = label;
  __symsan_thread.waiting = label ? 1U << SLOT_RESULT : 0;
  return result;
}

long input_offset_of(const void *address) {
  cell_t cell = 0;
  if (run_has_begun()) shadow_read(address, &cell, 1);
  size_t offset = cell & ~CELL_INPUT;
  return cell & CELL_INPUT && tracer.input[offset] == *(const uint8_t *)address ? (long)offset : -1;
}
