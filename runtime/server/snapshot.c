/* The kernel tracks the written pages for us: after a fork, a page is shared with the parent until
 * it is written, which /proc/self/pagemap shows, and the first write is a page fault, which
 * getrusage counts. So the map is read only after a run that faulted, and soon none does. */
#undef _FORTIFY_SOURCE /* its longjmp refuses to change stacks */
#include "runtime/server/snapshot.h"

#include "runtime/arch/cpu.h"
#include "runtime/arch/stack.h"
#include "runtime/base/raw.h"
#include "support/tuning.h"

#include <malloc.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
  MAX_RANGES = 256,
  STACK_RESERVE = 1 << 14, /* below the caller's frame, for the frames of snapshot_take */
};

#define PAGE_PRESENT (UINT64_C(3) << 62) /* in memory, or swapped out */
#define PAGE_OF_FILE (UINT64_C(1) << 61)
#define PAGE_EXCLUSIVE (UINT64_C(1) << 56)

struct range {
  char *start;
  size_t pages;
  bool from_file;
};

/* Lies in pages of its own, which are not restored. */
static struct snapshot {
  _Alignas(PAGE) char copies[RUNTIME_SNAPSHOT_PAGES][PAGE];
  char stack[1 << 16];
  char maps[1 << 17];
  uint64_t states[RUNTIME_SNAPSHOT_PAGES];
  struct {
    char *page;
    const char *copy;
  } written[RUNTIME_SNAPSHOT_PAGES];
  struct range ranges[MAX_RANGES];
  struct extent holes[1 + SNAPSHOT_MAX_HOLES];
  size_t hole_count, range_count, page_count, written_count;
  long faults;
  int pagemap;
  unsigned float_control;
  jmp_buf resume;
} *snapshot;

static char *page_floor(char *address) { return address - (uintptr_t)address % PAGE; }

/* Grows the heap now, so that malloc needs no system call in a run. Returns where the free space
 * starts, whose content does not matter. */
static char *reserve_heap(void) {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  void *volatile block = malloc(RUNTIME_HEAP_RESERVE_BYTES);
  uintptr_t top = (uintptr_t)block;
  free(block);
  return (char *)top; // NOLINT(clang-analyzer-unix.Malloc): only the address is used
}

static bool add_range(char *start, char *end, bool from_file) {
  size_t pages = start < end ? (end - start) / PAGE : 0;
  if (snapshot->range_count == MAX_RANGES || snapshot->page_count + pages > RUNTIME_SNAPSHOT_PAGES)
    return false;
  if (pages) snapshot->ranges[snapshot->range_count++] = (struct range){start, pages, from_file};
  snapshot->page_count += pages;
  return true;
}

/* Leaves out the snapshot's holes from that index on. */
static bool add_without_holes(char *start, char *end, bool from_file, size_t index) {
  if (index == snapshot->hole_count) return add_range(start, end, from_file);
  struct extent hole = snapshot->holes[index++];
  if (hole.end <= start || hole.start >= end)
    return add_without_holes(start, end, from_file, index);
  return add_without_holes(start, hole.start, from_file, index) &&
         add_without_holes(hole.end, end, from_file, index);
}

/* Adds a line of /proc/self/maps, if it is private and writable, less what need not be restored. */
static bool add_mapping(char *line, char *heap_top, char *stack_floor) {
  char *start = (char *)strtoul(line, &line, 16), *end = (char *)strtoul(line + 1, &line, 16);
  if (line[2] != 'w' || line[4] != 'p') return true;
  bool from_file = strchr(line, '/');
  char *heap_end = page_floor(heap_top + 32) + PAGE;
  if (strstr(line, "[heap]") && heap_end < end && end - heap_end <= 2L * RUNTIME_HEAP_RESERVE_BYTES)
    end = heap_end;
  if (strstr(line, "[stack]") && start < stack_floor) start = stack_floor;
  return add_without_holes(start, end, from_file, 0);
}

static bool read_states(void) {
  uint64_t *states = snapshot->states;
  for (size_t i = 0; i < snapshot->range_count; i++) {
    const struct range *range = &snapshot->ranges[i];
    long size = (long)(range->pages * sizeof *states);
    uintptr_t offset = (uintptr_t)range->start / PAGE * sizeof *states;
    if (RAW(pread64, snapshot->pagemap, states, size, offset) != size) return false;
    states += range->pages;
  }
  return true;
}

bool snapshot_prepare(const struct extent *holes, size_t hole_count) {
  snapshot = raw_pages(sizeof *snapshot);
  if (!snapshot) return false;
  snapshot->holes[snapshot->hole_count++] =
      (struct extent){(char *)snapshot, (char *)(snapshot + 1)};
  for (size_t i = 0; i < hole_count && i < SNAPSHOT_MAX_HOLES; i++)
    snapshot->holes[snapshot->hole_count++] = holes[i];
  char *heap_top = reserve_heap();
  char *stack_floor = page_floor((char *)__builtin_frame_address(0) - STACK_RESERVE);
  long size = raw_read_file("/proc/self/maps", snapshot->maps, sizeof snapshot->maps);
  if (size <= 0 || size + 1 == sizeof snapshot->maps) return false;
  for (char *rest = snapshot->maps, *line = NULL; (line = strsep(&rest, "\n")) && *line;)
    if (!add_mapping(line, heap_top, stack_floor)) return false;
  snapshot->pagemap = raw_keep(raw_open("/proc/self/pagemap", O_RDONLY));
  snapshot->faults = -1;
  if (!read_states()) return false;
  for (size_t i = 0; i < snapshot->page_count; i++)
    if (snapshot->states[i] & PAGE_EXCLUSIVE) return true;
  return false; /* the stack at least has been written, so this kernel does not tell */
}

static void save_pages(void) {
  read_states();
  size_t index = 0;
  for (const struct range *range = snapshot->ranges; index < snapshot->page_count; range++)
    for (size_t i = 0; i < range->pages; i++, index++)
      if (range->from_file || snapshot->states[index] & PAGE_PRESENT) /* others are all zero */
        arch_copy_page(snapshot->copies[index], range->start + i * PAGE);
}

static void list_written_pages(void) {
  if (!read_states()) raw_exit(1);
  size_t index = snapshot->written_count = 0;
  for (const struct range *range = snapshot->ranges; index < snapshot->page_count; range++)
    for (size_t i = 0; i < range->pages; i++, index++) {
      if ((snapshot->states[index] & (PAGE_EXCLUSIVE | PAGE_OF_FILE)) != PAGE_EXCLUSIVE) continue;
      snapshot->written[snapshot->written_count].page = range->start + i * PAGE;
      snapshot->written[snapshot->written_count++].copy = snapshot->copies[index];
    }
}

static void restore_pages(void) {
  struct rusage usage = {0};
  RAW(getrusage, RUSAGE_THREAD, &usage);
  if (usage.ru_minflt + usage.ru_majflt != snapshot->faults) list_written_pages();
  snapshot->faults = usage.ru_minflt + usage.ru_majflt;
  for (size_t i = 0; i < snapshot->written_count; i++)
    arch_copy_page(snapshot->written[i].page, snapshot->written[i].copy);
}

static _Noreturn void run_then_resume(void (*work)(void)) {
  work();
  arch_set_float_control(snapshot->float_control);
  _longjmp(snapshot->resume, 1);
}

/* The program's stack is among the pages, so they are copied from a stack of our own. */
static _Noreturn void on_own_stack(void (*work)(void)) {
  arch_call_on_stack(snapshot->stack + sizeof snapshot->stack, run_then_resume, work);
}

void snapshot_take(void) {
  snapshot->float_control = arch_float_control();
  if (_setjmp(snapshot->resume) == 0) on_own_stack(save_pages);
}

void snapshot_restore(void) { on_own_stack(restore_pages); }
