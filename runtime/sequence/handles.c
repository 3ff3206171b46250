#include "runtime/sequence/handles.h"

#include "runtime/sequence/reach.h"

/* Each slot and each result makes at most one handle and one object. */
enum { MAX_HANDLES = SEQUENCE_MAX_STEPS * (SEQUENCE_MAX_SLOTS + 1) };

struct handles handles;

void handles_prepare(const struct driver *driver) {
  handles = (struct handles){.driver = driver,
                             .items = heap_table(MAX_HANDLES * sizeof *handles.items),
                             .objects = heap_table(MAX_HANDLES * sizeof *handles.objects)};
}

static const struct driver_cast *find_cast(uint16_t from, uint16_t to) {
  for (uint32_t i = 0; i < handles.driver->cast_count; i++) {
    const struct driver_cast *cast = &handles.driver->casts[i];
    if (cast->from == from && cast->to == to) return cast;
  }
  return NULL;
}

static bool converts(uint16_t from, uint16_t to) { return from == to || find_cast(from, to); }

const struct handle *handles_find(unsigned step, unsigned output, uint16_t type) {
  for (uint32_t i = 0; i < handles.count && handles.items[i].step <= step; i++) {
    const struct handle *handle = &handles.items[i];
    if (handle->step != step || handle->output != output) continue;
    bool is_live = !handle->is_dead && !handle->object->is_dead;
    return is_live && converts(handle->type, type) ? handle : NULL;
  }
  return NULL;
}

uintptr_t handles_address(const struct handle *handle, uint16_t type) {
  uintptr_t address = handle->object->address;
  if (handle->type == type) return address;
  return (uintptr_t)find_cast(handle->type, type)->apply((void *)address);
}

void handles_add(struct handle handle) { handles.items[handles.count++] = handle; }

struct known_object *handles_object_at(uintptr_t address, uint16_t type) {
  EACH_OBJECT (object)
    if (object->address == address && !object->is_dead &&
        (converts(object->type, type) || converts(type, object->type)))
      return object;
  return NULL;
}

struct known_object *handles_add_object(uintptr_t address, uint16_t type) {
  block_t block = heap_find(address);
  if (heap.blocks[block].origin == BLOCK_OF_DATA) block = NO_BLOCK;
  struct known_object *object = &handles.objects[handles.object_count++];
  *object = (struct known_object){.address = address, .block = block, .type = type};
  return object;
}

static struct sentinel sentinel_at(uintptr_t address) {
  block_t block = heap_find(address);
  if (!block || address % sizeof address || heap_find(address + sizeof address - 1) != block)
    return (struct sentinel){0};
  return (struct sentinel){(const uintptr_t *)address, *(const uintptr_t *)address, block};
}

/* Only a first word that points outside the heap may be a virtual table. Any other can change while
 * its object lives. */
static struct sentinel table_at(uintptr_t address) {
  struct sentinel sentinel = sentinel_at(address);
  bool may_be_table = sentinel.value > UINT16_MAX && !heap_find(sentinel.value);
  return may_be_table ? sentinel : (struct sentinel){0};
}

void handles_set_table(struct known_object *object) {
  if (object->block && handles.driver->types[object->type].is_polymorphic)
    object->table = sentinel_at(object->address);
}

void handles_set_view(struct known_object *object) {
  object->viewed = table_at((uintptr_t)reach_first_inward(object->block));
}

static bool has_changed(struct sentinel sentinel) {
  return sentinel.address && (heap_is_freed(sentinel.block) || *sentinel.address != sentinel.value);
}

bool handles_has_ended(const struct known_object *object) {
  if (!object->block) return heap.changes.freed_unknown;
  return heap_is_freed(object->block) || has_changed(object->table) || has_changed(object->viewed);
}
