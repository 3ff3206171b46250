#include "runtime/sequence/heap.h"

#include "protocol/sequence.h"
#include "runtime/server/driver_host.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_ROOTS = 2 * SEQUENCE_MAX_STEPS * SEQUENCE_MAX_SLOTS };

struct heap heap;

/* The blocks in the order of their addresses. A freed one stays until its memory is used again. */
static struct {
  uintptr_t *starts;
  block_t *blocks;
  uint32_t count;
} sorted;

static THREAD_LOCAL bool is_watched_thread;

/* The one table that the leak checker sees. */
static uint64_t roots[MAX_ROOTS];

/* In place, the free end of the heap is not restored; and under ASan, mapped pages are no roots. */
void *heap_table(size_t size) {
  void *table = heap_has_asan()
                    ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                    : malloc(size);
  if (!table || table == MAP_FAILED) driver_host_drop();
  return table;
}

void heap_watch(void) {
  heap.blocks = heap_table(HEAP_MAX_BLOCKS * sizeof *heap.blocks);
  sorted.starts = heap_table(HEAP_MAX_BLOCKS * sizeof *sorted.starts);
  sorted.blocks = heap_table(HEAP_MAX_BLOCKS * sizeof *sorted.blocks);
  heap.blocks[heap.count++] = (struct block){.origin = BLOCK_OF_DATA};
  heap.origin = BLOCK_OF_DATA;
  heap.roots = roots;
  is_watched_thread = true;
}

void heap_begin_call(void) {
  heap.call++;
  heap.first_new = heap.count;
  heap.changes = (struct heap_changes){0};
  heap.origin = BLOCK_OF_LIBRARY;
}

void heap_end_call(void) { heap.origin = BLOCK_OF_DATA; }

void heap_keep(uint64_t word) {
  if (word && heap.root_count < MAX_ROOTS && heap_has_asan()) roots[heap.root_count++] = word;
}

void *heap_make(size_t size, enum block_origin origin) {
  uint8_t outer = heap.origin;
  heap.origin = origin;
  char *block = malloc(size ? size : 1);
  heap.origin = outer;
  if (!block) driver_host_drop();
  heap_keep((uintptr_t)block);
  /* ASan has no block of no bytes, so point to the end of one of one byte. */
  return block + !size; // NOLINT(clang-analyzer-unix.Malloc): it lasts to the end of the run
}

/* How many blocks start at or below the address. */
static uint32_t rank(uintptr_t address) {
  if (!sorted.count || sorted.starts[sorted.count - 1] <= address) return sorted.count;
  const uintptr_t *first = sorted.starts;
  for (uint32_t left = sorted.count; left > 1; left -= left / 2)
    first += first[left / 2] <= address ? left / 2 : 0;
  return first - sorted.starts + (*first <= address);
}

static bool lies_in(block_t block, uintptr_t address) {
  return address - heap.blocks[block].start < heap.blocks[block].size;
}

block_t heap_find(uintptr_t address) {
  uint32_t below = rank(address);
  return below && lies_in(sorted.blocks[below - 1], address) ? sorted.blocks[below - 1] : NO_BLOCK;
}

bool heap_is_watched(bool to_free) {
  if (!is_watched_thread && to_free && heap.blocks) heap.has_lost_track = true;
  return is_watched_thread;
}

/* The block takes the place of any freed ones whose memory it has. */
static void sort_in(block_t block, uintptr_t start, uintptr_t end) {
  uint32_t from = rank(start), to = from;
  if (from && lies_in(sorted.blocks[from - 1], start)) from--;
  while (to < sorted.count && sorted.starts[to] < end)
    to++;
  size_t later = sorted.count - to;
  if (later) {
    memmove(sorted.starts + from + 1, sorted.starts + to, later * sizeof *sorted.starts);
    memmove(sorted.blocks + from + 1, sorted.blocks + to, later * sizeof *sorted.blocks);
  }
  sorted.starts[from] = start;
  sorted.blocks[from] = block;
  sorted.count = from + 1 + later;
  const struct block *last = &heap.blocks[sorted.blocks[sorted.count - 1]];
  heap.lowest = sorted.starts[0] - 1; /* a pointer to the block would hide its leak */
  heap.span = last->start + last->size - heap.lowest;
}

void heap_note_allocation(uintptr_t start, size_t size) {
  if (heap.count == HEAP_MAX_BLOCKS) {
    heap.has_lost_track = true;
    return;
  }
  size += !size;
  heap.blocks[heap.count] = (struct block){start, size, .origin = heap.origin};
  sort_in(heap.count++, start, start + size);
  heap.changes.kept++;
  heap.live_count += heap.origin == BLOCK_OF_LIBRARY;
}

struct block *heap_starting_at(uintptr_t start) {
  struct block *block = &heap.blocks[heap_find(start)];
  return block->start == start ? block : NULL;
}

void heap_note_free(struct block *block) {
  heap.changes.freed_unknown |= !block;
  if (!block || block->freed_in) return;
  block->freed_in = heap.call ? heap.call : 1;
  heap.live_count -= block->origin == BLOCK_OF_LIBRARY;
  heap.changes.freed_any = true;
  heap.changes.freed_ours |= block->origin != BLOCK_OF_LIBRARY;
  if (heap_is_new(block - heap.blocks))
    heap.changes.kept--;
  else
    heap.changes.freed_old = true;
}
