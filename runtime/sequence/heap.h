/* The watch on the heap: a table of the blocks that a run has allocated, freed ones included. It
 * learns of them from ASan's hooks, and in the other variants from allocator.h. Only the thread
 * that interprets is watched. The leak checker cannot see the table, so it hides no leak.
 *
 * The interpreter is linked with the library under test, so its symbols all have SHARED's prefix.
 */
#pragma once

#include "runtime/base/export.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint16_t block_t; /* blocks are numbered in the order of their allocation */

enum {
  NO_BLOCK = 0,
  /* A run that allocates more ends with its step. Real documents of some 100 KiB fit. */
  HEAP_MAX_BLOCKS = 1 << 14,
  /* How much of a block is searched for pointers. ASan fills as much of a new block with its
   * pattern, and so do we, so nothing that is left from an earlier use is taken for a pointer. */
  HEAP_SCANNED_BYTES = 4096,
  HEAP_NEW_BYTE = 0xbe,
};

enum block_origin {
  BLOCK_OF_LIBRARY,
  BLOCK_OF_STORAGE, /* the caller's storage for an object */
  BLOCK_OF_DATA,    /* a text, a buffer or a stream that we made. It holds no object */
};

struct block {
  uintptr_t start;
  size_t size;
  uint8_t origin;
  uint8_t freed_in; /* the number of that call, or 0 if it is live */
  bool is_withheld; /* it is freed, but its memory will never be used again */
  block_t giver;    /* of an object that handed it over, and may have a stale pointer to it */
};

/* What the latest call did. A block is *old* if it was there before the call. */
struct heap_changes {
  uint32_t kept;  /* new blocks that are still live */
  bool freed_any; /* new or old */
  bool freed_old;
  bool freed_ours;    /* one that was not the library's */
  bool freed_unknown; /* one from before the run */
};

extern struct heap {
  struct block *blocks;
  block_t count;
  block_t live_count; /* of the library's */
  uint8_t call;       /* calls are numbered from 1 */
  uint8_t origin;     /* of what is allocated now */
  block_t first_new;
  uintptr_t lowest, span; /* all blocks lie within these */
  const uint64_t *roots;  /* under ASan, the words given to heap_keep */
  uint32_t root_count;
  struct heap_changes changes;
  /* The table is full, or another thread has freed something. No object can be trusted. */
  _Atomic bool has_lost_track;
} heap __asm__("__symsan_heap");

__attribute__((weak)) int
__sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                          void (*on_free)(const volatile void *));

static inline bool heap_has_asan(void) { return __sanitizer_install_malloc_and_free_hooks; }

/* Memory for the interpreter's own tables, with any content. Neither the leak checker nor the
 * snapshot for runs in place has to do with it. Call it in a run, before heap_watch. */
void *heap_table(size_t size) SHARED(heap_table);

void heap_watch(void) SHARED(heap_watch);

/* Between a call's end and the next one's beginning, all that is allocated is BLOCK_OF_DATA. */
void heap_begin_call(void) SHARED(heap_begin_call);
void heap_end_call(void) SHARED(heap_end_call);

/* A block of exactly this size, which is never taken for a leak. */
void *heap_make(size_t size, enum block_origin origin) SHARED(heap_make);

/* What this word points to is never taken for a leak. */
void heap_keep(uint64_t word) SHARED(heap_keep);

/* The block, live or freed, that an address lies in. */
block_t heap_find(uintptr_t address) SHARED(heap_find);

static inline bool heap_is_freed(block_t block) { return heap.blocks[block].freed_in; }
static inline bool heap_is_new(block_t block) { return block >= heap.first_new; }

/* These are for the allocator, which asks the first whether to call the others. A block that is not
 * in the table is null. */
bool heap_is_watched(bool to_free) SHARED(heap_is_watched);
void heap_note_allocation(uintptr_t start, size_t size) SHARED(heap_note_allocation);
struct block *heap_starting_at(uintptr_t start) SHARED(heap_starting_at);
void heap_note_free(struct block *block) SHARED(heap_note_free);
