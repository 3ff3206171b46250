#include "runtime/server/mappings.h"

#include "runtime/raw.h"

#include <sys/mman.h>

enum { MAX_MAPPINGS = 32, PAGE = 4096 };

static struct mapping {
  uintptr_t start, size;
} mappings[MAX_MAPPINGS];
static size_t mapping_count;

static bool is_ours(uintptr_t start, uintptr_t size) {
  for (const struct mapping *mapping = mappings; mapping < mappings + mapping_count; mapping++)
    if (start - mapping->start < mapping->size && size <= mapping->start + mapping->size - start)
      return true;
  return false;
}

bool mappings_call(long number, const long arguments[static 5], long *result) {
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

void mappings_undo(void) {
  for (size_t i = 0; i < mapping_count; i++)
    RAW(munmap, mappings[i].start, mappings[i].size);
}
