/* Which blocks lead to which. As in a conservative garbage collector, any aligned word that lies
 * within a live block is taken for a pointer to it. Blocks of data are neither searched nor found.
 */
#pragma once

#include "runtime/sequence/heap.h"

/* It can hold the blocks that there were when it was last cleared. */
struct block_set {
  uint32_t word_count;
  uint64_t words[HEAP_MAX_BLOCKS / 64];
};

static inline void set_clear(struct block_set *set) {
  set->word_count = (heap.count + 63) / 64;
  for (uint32_t i = 0; i < set->word_count; i++)
    set->words[i] = 0;
}

static inline void set_add(struct block_set *set, block_t block) {
  set->words[block / 64] |= UINT64_C(1) << block % 64;
}

static inline bool set_has(const struct block_set *set, block_t block) {
  return block / 64U < set->word_count && set->words[block / 64] >> block % 64 & 1;
}

static inline bool sets_meet(const struct block_set *a, const struct block_set *b) {
  for (uint32_t i = 0; i < a->word_count && i < b->word_count; i++)
    if (a->words[i] & b->words[i]) return true;
  return false;
}

/* Before heap_watch. */
void reach_prepare(void) SHARED(reach_prepare);

/* Adds all that the block leads to, which includes itself only if a pointer leads back. What the
 * set has already is not followed again. */
void reach_add(struct block_set *set, block_t from) SHARED(reach_add);

/* Whether the one leads to the other, or is it. It stops as soon as it knows. */
bool reach_finds(block_t from, block_t sought) SHARED(reach_finds);

/* Lists the first of the live blocks that this one points to, itself apart. Returns how many. */
unsigned reach_list_direct(block_t from, block_t *list, unsigned room) SHARED(reach_list_direct);

/* Whether the block points to one that the latest call freed, and had not allocated. */
bool reach_dangles(block_t from) SHARED(reach_dangles);

/* Under ASan: whether the heap's roots lead to every live block of the library, so that none has
 * leaked. Here data is searched too, since a call may have written its output there. */
bool reach_covers_heap(void) SHARED(reach_covers_heap);

/* The first pointer in the block that points into the middle of an older one; or null. */
const void *reach_first_inward(block_t from) SHARED(reach_first_inward);
