#include "runtime/sequence/storage.h"

#include <string.h>

enum {
  FRESH_BYTE = 0xa5, /* eight of them are no address */
  /* An initialiser may leave a large buffer alone, so it need write only this many bytes, or a
   * quarter of a smaller object. Any other function must write half. */
  INITIALISED_BYTES = 16,
  SPARE_ELEMENTS = 3, /* after a block of __symsan_storage */
};

#define FRESH_WORD (UINT64_MAX / UINT8_MAX * FRESH_BYTE)

void *__symsan_storage(size_t size) {
  size *= 1 + SPARE_ELEMENTS;
  return memset(heap_make(size, BLOCK_OF_STORAGE), 0, size);
}

static bool is_record(const struct slot *slot) {
  const struct driver *driver = handles.driver;
  const struct driver_type *type = &driver->types[slot->type];
  if (slot->flags & SLOT_INITIALISES || type->pointer_count || type->is_polymorphic) return false;
  for (uint32_t i = 0; i < driver->function_count; i++)
    for (uint32_t j = 0; j < driver->functions[i].slot_count; j++) {
      const struct slot *other = &driver->functions[i].slots[j];
      if (other->flags & SLOT_INITIALISES && other->type == slot->type) return false;
    }
  return true;
}

uintptr_t storage_make(struct watched_call *call, struct passed *passed) {
  const struct slot *slot = passed->slot;
  passed->is_record = is_record(slot);
  void *storage = heap_make(slot->size, BLOCK_OF_STORAGE);
  memset(storage, passed->is_record ? 0 : FRESH_BYTE, slot->size);
  if (!passed->is_record && !(slot->flags & SLOT_INITIALISES)) *call->doubts |= STEP_READS_FRESH;
  passed->object = handles_add_object((uintptr_t)storage, slot->type);
  passed->object->is_storage = true;
  passed->object->references = 1;
  return (uintptr_t)storage;
}

/* What a call has made of fresh storage. */
struct filling {
  size_t written, nonzero; /* bytes */
  unsigned fresh_pointers, set_pointers;
};

static struct filling filling_of(const struct passed *passed) {
  struct filling filling = {0};
  const uint8_t *bytes = (const uint8_t *)passed->object->address;
  size_t size = passed->slot->size;
  for (size_t i = 0; i < size; i++) {
    filling.written += bytes[i] != FRESH_BYTE;
    filling.nonzero += bytes[i] != 0;
  }
  const struct driver_type *type = &handles.driver->types[passed->slot->type];
  for (uint32_t i = 0; i < type->pointer_count; i++) {
    uint64_t pointer = 0;
    if (type->pointers[i] + sizeof pointer <= size)
      __builtin_memcpy(&pointer, bytes + type->pointers[i], sizeof pointer);
    filling.fresh_pointers += pointer == FRESH_WORD;
    filling.set_pointers += pointer != 0;
  }
  return filling;
}

static bool is_initialised(const struct passed *passed, struct filling filling) {
  size_t size = passed->slot->size;
  bool is_enough = passed->slot->flags & SLOT_INITIALISES
                       ? filling.written >= INITIALISED_BYTES || 4 * filling.written >= size
                       : 2 * filling.written >= size;
  return passed->is_record || (is_enough && !filling.fresh_pointers);
}

/* Results do not say which of them mean failure. But a call that fails tends to zero its output, or
 * to free again what it had put there. */
static bool seems_failed(const struct watched_call *call, const struct passed *passed,
                         struct filling filling) {
  if (passed->is_record) return false;
  bool has_pointers = handles.driver->types[passed->slot->type].pointer_count;
  return (!filling.nonzero && call->function->slot_count > 1) ||
         (has_pointers && !filling.set_pointers && heap.changes.freed_any);
}

void storage_review_doubt(struct watched_call *call) {
  if (!(*call->doubts & STEP_READS_FRESH)) return;
  EACH_PASSED (passed, call)
    if (passed->is_fresh && !(passed->slot->flags & SLOT_INITIALISES) &&
        (heap_is_freed(passed->object->block) || !is_initialised(passed, filling_of(passed))))
      return;
  *call->doubts &= ~STEP_READS_FRESH;
}

/* A parser that hands a text over to an event may keep a stale pointer to it. */
static void note_giver(struct watched_call *call, struct passed *taker) {
  struct passed *giver = call->passed;
  block_t from = giver->object->block, content = NO_BLOCK;
  if (giver->is_fresh || !from || !reach_list_direct(taker->object->block, &content, 1)) return;
  const struct block_set *taken = passed_after(taker);
  if (set_has(taken, from)) return;
  for (block_t block = 1; block < heap.count; block++)
    if (set_has(taken, block)) heap.blocks[block].giver = from;
}

bool storage_settle_fresh(struct watched_call *call) {
  EACH_PASSED (passed, call) {
    if (!passed->is_fresh) continue;
    struct known_object *object = passed->object;
    if (heap_is_freed(object->block)) return false;
    struct filling filling = filling_of(passed);
    if (call->has_thrown || call->has_failure ||
        (!filling.written && passed->slot->flags & SLOT_INITIALISES)) {
      object->is_dead = true;
      continue;
    }
    if (!is_initialised(passed, filling)) return false;
    object->has_failed = seems_failed(call, passed, filling);
    note_giver(call, passed);
    handles_add((struct handle){object, passed->slot->type, call->step, .output = passed->output});
  }
  if (!call->has_thrown || call->has_failure) *call->doubts &= ~STEP_READS_FRESH;
  return true;
}

static bool is_taken(struct watched_call *call, const struct passed *from, block_t content) {
  EACH_PASSED (other, call)
    if (other != from && !other->is_fresh && !passed_is_const(other) &&
        !set_has(&other->before, content) && set_has(passed_after(other), content) &&
        !set_has(passed_after(other), from->object->block))
      return true;
  return false;
}

static void settle_contents(struct watched_call *call, struct passed *passed) {
  block_t now[CALL_MAX_CONTENTS];
  unsigned count = reach_list_direct(passed->object->block, now, CALL_MAX_CONTENTS);
  unsigned freed = 0, kept = 0, taken = 0;
  for (unsigned i = 0; i < passed->content_count; i++) {
    block_t content = passed->contents[i];
    bool is_kept = false;
    for (unsigned j = 0; j < count; j++)
      is_kept |= now[j] == content;
    freed += heap_is_freed(content);
    kept += is_kept;
    taken += is_kept && passed != call->passed && is_taken(call, passed, content);
  }
  if (taken || (freed && !count)) passed->object->is_dead = true;
  if (!freed && !kept && passed->slot->flags & SLOT_MAY_BE_FRESH &&
      !reach_finds(passed->object->block, passed->contents[0]))
    *call->doubts |= STEP_OVERWRITES;
}

void storage_settle_contents(struct watched_call *call) {
  EACH_PASSED (passed, call)
    if (passed->content_count && !heap_is_freed(passed->object->block))
      settle_contents(call, passed);
}
