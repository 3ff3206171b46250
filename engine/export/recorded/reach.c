#include "engine/export/recorded/reach.h"

#include "engine/debuginfo/abi_x86_64.h"

#include <string.h>

static const struct object *target_of_word(const struct memory *memory, const struct object *object,
                                           size_t index) {
  uint64_t word = 0;
  memcpy(&word, object->bytes + index * sizeof word, sizeof word);
  return abi_may_be_address(word) ? memory_object_at(memory, word) : NULL;
}

void reach_add(struct table *reached, const struct memory *memory, uint64_t address,
               uint64_t mark) {
  VEC(const struct object *) pending = {0};
  struct table seen = {0};
  VEC_PUSH(&pending, memory_object_at(memory, address));
  while (pending.count) {
    const struct object *object = pending.items[--pending.count];
    if (!object || !table_add(&seen, (uintptr_t)object)) continue;
    uint64_t *old = table_at(reached, (uintptr_t)object);
    if (*old < mark) *old = mark;
    for (size_t i = 0; i < object->size / sizeof(uint64_t); i++)
      VEC_PUSH(&pending, target_of_word(memory, object, i));
  }
  VEC_FREE(&pending);
  table_free(&seen);
}

bool reach_leads_to(const struct memory *memory, uint64_t address, const struct object *object) {
  struct table reached = {0};
  reach_add(&reached, memory, address, 1);
  bool leads = table_get(&reached, (uintptr_t)object);
  table_free(&reached);
  return leads;
}

bool reach_holds_address(const struct memory *memory, const struct object *object) {
  for (size_t i = 0; i < object->size / sizeof(uint64_t); i++)
    if (target_of_word(memory, object, i)) return true;
  return false;
}
