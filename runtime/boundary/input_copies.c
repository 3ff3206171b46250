/* An object holds the input if it starts with it. Only memory that ASan says is valid is read. */
#include "runtime/boundary/input_copies.h"

#include "runtime/arch/machine.h"
#include "runtime/boundary/state.h"
#include "support/tuning.h"

#include <string.h>

__attribute__((weak)) const char *__asan_locate_address(void *address, char *name, size_t name_size,
                                                        void **region, size_t *region_size);
__attribute__((weak)) void *__asan_region_is_poisoned(void *address, size_t size);

static struct search {
  const uint8_t *input;
  size_t size;
  unsigned lookups;
} search;

struct span {
  uint8_t *start;
  size_t size;
};

void input_copies_begin(const uint8_t *input, size_t size) {
  search = (struct search){__asan_locate_address ? input : NULL, size, 0};
}

void input_copies_add(const void *address) {
  struct call_summary *summary = &boundary.log->summary;
  if (!search.input || summary->holder_count >= CALLS_MAX_HOLDERS) return;
  for (uint32_t i = 0; i < summary->holder_count; i++)
    if (summary->holders[i] == (uintptr_t)address) return;
  summary->holders[summary->holder_count++] = (uintptr_t)address;
}

/* The live object around an address; empty if there is none. */
static struct span object_at(uint64_t address) {
  struct span object = {0};
  if (address <= UINT16_MAX || address >> ARCH_ADDRESS_BITS ||
      search.lookups++ >= RUNTIME_COPY_LOOKUPS)
    return object;
  __asan_locate_address((void *)address, NULL, 0, (void **)&object.start, &object.size);
  bool live = object.start && address - (uintptr_t)object.start < object.size &&
              !__asan_region_is_poisoned(object.start, object.size);
  return live ? object : (struct span){0};
}

static bool all_zero(const uint8_t *bytes, size_t size) {
  while (size && !bytes[size - 1])
    size--;
  return !size;
}

/* True for a whole copy, with or without a terminator. For a larger buffer, or a part of the input,
 * enough bytes must match to rule out chance. */
static bool holds_input(const uint8_t *start, size_t size) {
  size_t common = size < search.size ? size : search.size;
  if (!size || memcmp(start, search.input, common) != 0) return false;
  if (size == search.size || (size == search.size + 1 && !start[common])) return true;
  return common >= RUNTIME_COPY_MIN_BYTES && !all_zero(start, common);
}

/* Returns the rest of the object, from the address on. */
static struct span check(uint64_t address) {
  struct span object = object_at(address);
  if (!object.size) return object;
  struct span rest = {(uint8_t *)address, (uintptr_t)object.start + object.size - address};
  if (holds_input(object.start, object.size))
    input_copies_add(object.start);
  else if (holds_input(rest.start, rest.size))
    input_copies_add(rest.start);
  return rest;
}

void input_copies_search(const uint64_t *arguments, unsigned pointers) {
  for (; search.input && pointers; pointers >>= 1, arguments++) {
    if (!(pointers & 1)) continue;
    struct span rest = check(*arguments);
    uint64_t field;
    for (size_t i = 0; i < RUNTIME_COPY_POINTERS && (i + 1) * sizeof field <= rest.size; i++) {
      memcpy(&field, rest.start + i * sizeof field, sizeof field);
      check(field);
    }
  }
}
