#include "runtime/base/test_state.h"

EXPORTED THREAD_LOCAL bool __symsan_in_test;
EXPORTED uint32_t __symsan_call_count;
