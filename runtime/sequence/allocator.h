/* Tells heap.h of each allocation, and makes misuse of the heap show without a sanitizer.
 *
 * The driver has weak definitions of malloc and its kin, which pass the work on to the next ones:
 * libc's, or in a traced run the models. In a run, a new block starts with a pattern, realloc
 * always moves, free overwrites the block and withholds its memory, and a second free aborts.
 * ASan's definitions override ours, and do all that themselves; there its hooks tell the heap. */
#pragma once

#include "runtime/base/export.h"

/* At the start of a run. */
void allocator_start(void) SHARED(allocator_start);
