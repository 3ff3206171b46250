#include "engine/api/api.h"

static int by_id(const void *id, const void *function) {
  uint32_t wanted = *(const uint32_t *)id, found = ((const struct api_function *)function)->id;
  return (wanted > found) - (wanted < found);
}

const struct api_function *api_find(const struct api *api, uint32_t id) {
  const struct api_function *function = VEC_FIND(&api->functions, &id, by_id);
  return function && !function->uncallable ? function : NULL;
}

bool api_converts(const struct api *api, uint16_t from, uint16_t to) {
  VEC_EACH (base, &api->types.items[from].bases)
    if (*base == to) return true;
  return from == to && from != NO_TYPE;
}

bool api_slot_has_length(const struct api_function *function, size_t index) {
  VEC_EACH (each, &function->slots)
    if ((each->slot.kind == SLOT_LENGTH || each->slot.flags & SLOT_HOLDS_LENGTH) &&
        each->slot.of == index)
      return true;
  return false;
}

uint16_t api_output_type(const struct api_function *function, unsigned output) {
  if (output == 0) return function->result_type;
  if (output > function->slots.count) return NO_TYPE;
  const struct slot *slot = &function->slots.items[output - 1].slot;
  return slot->kind == SLOT_OUT || slot->kind == SLOT_OBJECT ? slot->type : NO_TYPE;
}

const struct api_function *api_find_release(const struct api *api, uint16_t type) {
  const struct api_function *found = NULL;
  VEC_EACH (function, &api->functions) {
    const struct slot *slot = function->slots.count == 1 ? &function->slots.items->slot : NULL;
    if (function->uncallable || !slot || slot->kind != SLOT_OBJECT || slot->type != type) continue;
    if (slot->flags & SLOT_DELETES || (!found && slot->flags & SLOT_RELEASES)) found = function;
  }
  return found;
}

size_t slot_piece_size(const struct slot *slot) {
  static const bool has_bytes[SLOT_KIND_COUNT] = {
      [SLOT_TEXT] = true,       [SLOT_TEXTS] = true, [SLOT_UNSIZED] = true, [SLOT_STREAM] = true,
      [SLOT_DESCRIPTOR] = true, [SLOT_PATH] = true,  [SLOT_CALLBACK] = true};
  return slot->kind == SLOT_ARRAY ? slot->size : has_bytes[slot->kind];
}
