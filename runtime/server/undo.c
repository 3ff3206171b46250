#include "runtime/server/undo.h"

#include "runtime/base/raw.h"

#include <signal.h>
#include <sys/mman.h>

enum { MAX_MAPPINGS = 32 };

static struct mapping {
  uintptr_t start, size;
} mappings[MAX_MAPPINGS];
static size_t mapping_count;
static bool has_opened, has_blocked;

void undo_note_open(void) { has_opened = true; }
void undo_note_signal_mask(void) { has_blocked = true; }

static bool is_ours(uintptr_t start, uintptr_t size) {
  for (const struct mapping *mapping = mappings; mapping < mappings + mapping_count; mapping++)
    if (start - mapping->start < mapping->size && size <= mapping->start + mapping->size - start)
      return true;
  return false;
}

bool undo_mapping_call(long number, const long arguments[static 5], long *result) {
  uintptr_t size = arguments[1];
  if (number == SYS_mmap) {
    long flags = arguments[3] & ~(long)(MAP_NORESERVE | MAP_STACK);
    if (flags != (MAP_PRIVATE | MAP_ANONYMOUS) || mapping_count == MAX_MAPPINGS) return false;
  } else if (!is_ours(arguments[0], size)) {
    return false;
  }
  *result = raw_call(number, arguments);
  if (number == SYS_mmap && *result > 0)
    mappings[mapping_count++] = (struct mapping){*result, (size + PAGE - 1) / PAGE * PAGE};
  return true;
}

void undo_run(const uint64_t *signal_mask) {
  for (size_t i = 0; i < mapping_count; i++)
    RAW(munmap, mappings[i].start, mappings[i].size);
  if (has_opened && RAW(close_range, 3, FIRST_OWN_FD - 1, 0) != 0) raw_exit(1);
  if (has_blocked) RAW(rt_sigprocmask, SIG_SETMASK, signal_mask, NULL, sizeof *signal_mask);
}
