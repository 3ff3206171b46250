/* The record of calls from test code into the library. */
#include "runtime/boundary/boundary.h"

EXPORTED THREAD_LOCAL bool __symsan_in_test;
EXPORTED uint32_t __symsan_call_count;

void boundary_enable(void) {}

void boundary_begin(struct call_log *log, const uint8_t *input, size_t size) {
  (void)input;
  (void)size;
  log->summary = (struct call_summary){0};
  __symsan_call_count = 0;
}
