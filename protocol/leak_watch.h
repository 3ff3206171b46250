/* A leak watch shows which function drops a leaked block. When the block is allocated, the runtime
 * arranges for the run to end as soon as one function of the stack returns. If the block is lost by
 * then, that function did not hand it on. engine/triage/leak_place.c asks. */
#pragma once

#include <stdint.h>

/* A return address is named by its offset in a page, which does not depend on where it is loaded.
 */
enum { LEAK_WATCH_PAGE = 4096 };

enum leak_watch_state {
  LEAK_WATCH_IDLE,
  LEAK_WATCH_ARMED, /* the block is allocated, and the function has not returned */
  LEAK_WATCH_RETURNED,
};

struct leak_watch {
  uint64_t block;         /* its address; 0 for no watch */
  uint32_t allocation;    /* which of those at that address, from 1; with 0 they are only counted */
  uint32_t return_offset; /* of the function's return address */
  uint32_t inner_matches; /* how many frames further in have that offset too */
  uint32_t result_words;  /* how many words of the function's result may point to the block */

  /* Filled in by the run. */
  uint32_t allocations; /* at that address */
  uint32_t call;        /* the test's call during which the last was made, or the one before it */
  uint32_t state;
};
