#include "model/memory.h"

static void set_bytes(struct memory *memory, struct object *object, const uint8_t *bytes) {
  if (bytes && !object->bytes) VEC_PUSH(&memory->live, object);
  for (size_t i = 0; !bytes && i < memory->live.count; i++)
    if (memory->live.items[i] == object)
      memory->live.items[i] = memory->live.items[--memory->live.count];
  object->bytes = bytes;
}

void memory_seek(struct memory *memory, size_t moment) {
  while (memory->moment != moment) {
    bool forwards = memory->moment < moment;
    const struct memory_change *change =
        &memory->changes.items[forwards ? memory->moment++ : --memory->moment];
    set_bytes(memory, change->object, forwards ? change->to : change->from);
  }
}

struct object *memory_object_at(const struct memory *memory, uint64_t address) {
  VEC_EACH (object, &memory->live)
    if (address - (*object)->address <= (*object)->size) return *object;
  return NULL;
}

const uint8_t *memory_bytes(const struct memory *memory, uint64_t address, uint64_t size) {
  const struct object *object = memory_object_at(memory, address);
  if (!object || size > object->address + object->size - address) return NULL;
  return object->bytes + (address - object->address);
}

struct object *memory_add_object(struct memory *memory, struct object object) {
  object.name = xstrdup(object.name);
  struct object *added = xmemdup(&object, sizeof object);
  VEC_PUSH(&memory->objects, added);
  return added;
}

void memory_change(struct memory *memory, struct object *object, const uint8_t *bytes) {
  VEC_PUSH(&memory->changes, (struct memory_change){object, (uint8_t *)object->bytes,
                                                    bytes ? xmemdup(bytes, object->size) : NULL});
  memory_seek(memory, memory->changes.count);
}

const char *memory_stream_at(const struct memory *memory, uint64_t address) {
  VEC_EACH (stream, &memory->streams)
    if (stream->address == address) return stream->name;
  return NULL;
}

static void free_names(named_addresses_t *names) {
  VEC_EACH (named, names)
    free(named->name);
  VEC_FREE(names);
}

void memory_free(struct memory *memory) {
  VEC_EACH (object, &memory->objects) {
    free((*object)->name);
    free(*object);
  }
  VEC_EACH (change, &memory->changes)
    free(change->to);
  free_names(&memory->modules);
  free_names(&memory->streams);
  VEC_FREE(&memory->objects);
  VEC_FREE(&memory->live);
  VEC_FREE(&memory->changes);
}
