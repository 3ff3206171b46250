#include "runtime/sequence/reach.h"

static block_t *queue;
static struct block_set *visited;

void reach_prepare(void) {
  queue = heap_table((HEAP_MAX_BLOCKS + 1) * sizeof *queue);
  visited = heap_table(sizeof *visited);
}

/* The words of a block that are still to be searched. */
struct scan {
  const uintptr_t *next, *end;
};

static size_t scanned_size(const struct block *block) {
  return block->size < HEAP_SCANNED_BYTES ? block->size : HEAP_SCANNED_BYTES;
}

static struct scan scan_of(block_t number) {
  const struct block *block = &heap.blocks[number];
  if (block->freed_in || block->origin == BLOCK_OF_DATA) return (struct scan){0};
  const uintptr_t *words = (const uintptr_t *)block->start;
  return (struct scan){words, words + scanned_size(block) / sizeof *words};
}

/* The next block, live or freed, that a word points to; NO_BLOCK at the end. */
static inline block_t scan_next(struct scan *scan) {
  uintptr_t lowest = heap.lowest, span = heap.span;
  while (scan->next != scan->end) {
    uintptr_t word = *scan->next++;
    if (word - lowest >= span) continue;
    block_t block = heap_find(word);
    if (heap.blocks[block].origin != BLOCK_OF_DATA) return block;
  }
  return NO_BLOCK;
}

static bool search(struct block_set *set, block_t from, block_t sought) {
  block_t *end = queue;
  *end++ = from;
  for (const block_t *next = queue; next < end; next++) {
    struct scan scan = scan_of(*next);
    for (block_t block; (block = scan_next(&scan));) {
      if (block == sought) return true;
      if (set_has(set, block) || heap_is_freed(block)) continue;
      set_add(set, block);
      *end++ = block;
    }
  }
  return false;
}

void reach_add(struct block_set *set, block_t from) { search(set, from, NO_BLOCK); }

bool reach_finds(block_t from, block_t sought) {
  if (!from || !sought) return false;
  set_clear(visited);
  return from == sought || search(visited, from, sought);
}

unsigned reach_list_direct(block_t from, block_t *list, unsigned room) {
  unsigned count = 0;
  struct scan scan = scan_of(from);
  for (block_t block; count < room && (block = scan_next(&scan));)
    if (block != from && !heap_is_freed(block) && (!count || list[count - 1] != block))
      list[count++] = block;
  return count;
}

bool reach_dangles(block_t from) {
  struct scan scan = scan_of(from);
  for (block_t block; (block = scan_next(&scan));)
    if (heap.blocks[block].freed_in == heap.call && !heap_is_new(block)) return true;
  return false;
}

static block_t *visit_words(const uint64_t *words, size_t count, block_t *end) {
  for (size_t i = 0; i < count; i++) {
    block_t block = words[i] - heap.lowest < heap.span ? heap_find(words[i]) : NO_BLOCK;
    if (!block || heap_is_freed(block) || set_has(visited, block)) continue;
    set_add(visited, block);
    *end++ = block;
  }
  return end;
}

bool reach_covers_heap(void) {
  set_clear(visited);
  block_t *end = visit_words(heap.roots, heap.root_count, queue);
  for (const block_t *next = queue; next < end; next++) {
    const struct block *block = &heap.blocks[*next];
    end = visit_words((const uint64_t *)block->start, scanned_size(block) / sizeof(uint64_t), end);
  }
  for (block_t block = 1; block < heap.count; block++)
    if (heap.blocks[block].origin == BLOCK_OF_LIBRARY && !heap_is_freed(block) &&
        !set_has(visited, block))
      return false;
  return true;
}

const void *reach_first_inward(block_t from) {
  struct scan scan = scan_of(from);
  for (block_t block; (block = scan_next(&scan));)
    if (block < from && !heap_is_freed(block) && scan.next[-1] != heap.blocks[block].start)
      return (const void *)scan.next[-1];
  return NULL;
}
