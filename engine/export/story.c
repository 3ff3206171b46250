#include "engine/export/story.h"

#include "support/table.h"

#include <string.h>

enum { MAX_LATER_STEPS = 24 };

static void set_bytes(struct story *story, struct object *object, const uint8_t *bytes) {
  if (bytes && !object->bytes) VEC_PUSH(&story->live, object);
  for (size_t i = 0; !bytes && i < story->live.count; i++)
    if (story->live.items[i] == object)
      story->live.items[i] = story->live.items[--story->live.count];
  object->bytes = bytes;
}

void story_wind(struct story *story, size_t moment) {
  while (story->moment != moment) {
    bool forwards = story->moment < moment;
    const struct change *change =
        &story->changes.items[forwards ? story->moment++ : --story->moment];
    set_bytes(story, change->object, forwards ? change->to : change->from);
  }
}

struct object *story_object_at(const struct story *story, uint64_t address) {
  VEC_EACH (object, &story->live)
    if (address - (*object)->address <= (*object)->size) return *object;
  return NULL;
}

const uint8_t *story_bytes(const struct story *story, uint64_t address, uint64_t size) {
  const struct object *object = story_object_at(story, address);
  if (!object || size > object->address + object->size - address) return NULL;
  return object->bytes + (address - object->address);
}

static struct step *step_under_way(const struct story *story) {
  struct step *last = story->steps.count ? &story->steps.items[story->steps.count - 1] : NULL;
  return last && last->end == STEP_UNFINISHED ? last : NULL;
}

static void add_change(struct story *story, struct object *object, const uint8_t *bytes) {
  VEC_PUSH(&story->changes, (struct change){object, object->bytes, bytes});
  story_wind(story, story->changes.count);
}

static void read_object(struct story *story, struct call_record detail, const uint8_t *payload) {
  struct traced_object description;
  if (detail.size < sizeof description) return;
  memcpy(&description, payload, sizeof description);
  uint64_t size = detail.size - sizeof description;
  struct object *object = story_object_at(story, detail.address);
  if (!object || object->address != detail.address || object->size != size) {
    object = xcalloc(1, sizeof *object);
    *object = (struct object){detail.address, size, description.storage,
                              .made_by_library = step_under_way(story)};
    memcpy(object->name, description.name, sizeof object->name - 1);
    VEC_PUSH(&story->objects, object);
  }
  add_change(story, object, payload + sizeof description);
}

static void read_call(struct story *story, struct call_record detail, const uint8_t *payload) {
  struct step step = {.caller = detail.address, .before = story->moment, .after = story->moment};
  if (detail.size != sizeof step.call) return;
  memcpy(&step.call, payload, sizeof step.call);
  if (step.call.event.argument_count <= CALLS_MAX_ARGUMENTS) VEC_PUSH(&story->steps, step);
}

static void read_detail(struct story *story, struct call_record detail, const uint8_t *payload) {
  struct step *step = step_under_way(story);
  struct object *object = NULL;
  switch (detail.kind) {
  case TRACED_MODULE:
  case TRACED_STREAM:
    VEC_PUSH(detail.kind == TRACED_MODULE ? &story->modules : &story->streams,
             (struct named_address){xmemdup(payload, detail.size), detail.address});
    break;
  case TRACED_OBJECT:
    read_object(story, detail, payload);
    break;
  case TRACED_GONE:
    if (!(object = story_object_at(story, detail.address))) break;
    object->freed_by_library = step && object->storage == TRACED_ON_HEAP;
    add_change(story, object, NULL);
    break;
  case TRACED_INPUT:
    story->first = story->steps.count - (step != NULL);
    break;
  case TRACED_CALL:
    read_call(story, detail, payload);
    break;
  default:
    if (!step) break;
    step->end = detail.size && *payload != RESULT_UNWOUND ? STEP_RETURNED : STEP_UNWOUND;
    step->result = detail.address;
    step->after = story->moment;
  }
}

struct story story_read(const struct call_trace *log) {
  uint32_t size = log->size;
  struct story story = {bytes_copy(log->bytes, size <= CALL_TRACE_MAX_BYTES ? size : 0),
                        .first = SIZE_MAX};
  struct call_record detail;
  for (size_t at = 0; at + sizeof detail <= story.log.size; at += detail.size) {
    memcpy(&detail, story.log.data + at, sizeof detail);
    at += sizeof detail;
    if (detail.size > story.log.size - at) break;
    read_detail(&story, detail, story.log.data + at);
  }
  if (story.first > story.steps.count) story.first = story.steps.count;
  return story;
}

static void free_names(named_addresses_t *names) {
  VEC_EACH (named, names)
    free(named->name);
  VEC_FREE(names);
}

void story_free(struct story *story) {
  VEC_EACH (object, &story->objects)
    free(*object);
  free_names(&story->modules);
  free_names(&story->streams);
  VEC_FREE(&story->objects);
  VEC_FREE(&story->live);
  VEC_FREE(&story->steps);
  VEC_FREE(&story->changes);
  bytes_free(&story->log);
}

/* Marks as needed what the step's arguments lead to. Says whether the library made any of it. */
static bool mark_reach(struct story *story, const struct step *step) {
  story_wind(story, step->before);
  VEC(uint64_t) pending = {0};
  struct table seen = {0};
  bool library_made = false;
  for (uint32_t i = 0; i < step->call.event.argument_count; i++)
    VEC_PUSH(&pending, step->call.event.arguments[i]);
  while (pending.count) {
    struct object *object = story_object_at(story, pending.items[--pending.count]);
    if (!object || !table_add(&seen, object->address)) continue;
    object->needed = true;
    library_made |= object->made_by_library && object->storage == TRACED_ON_HEAP;
    uint64_t word = 0;
    for (size_t at = 0; at + sizeof word <= object->size; at += sizeof word) {
      memcpy(&word, object->bytes + at, sizeof word);
      if (word > UINT16_MAX && !(word >> 47)) VEC_PUSH(&pending, word);
    }
  }
  VEC_FREE(&pending);
  table_free(&seen);
  return library_made;
}

/* Tests share global variables, so those are written out as they stand, and pull in no calls. */
static bool changes_needed_object(const struct story *story, const struct step *step) {
  for (size_t i = step->before; i < step->after; i++) {
    const struct object *object = story->changes.items[i].object;
    if (object->needed && object->storage != TRACED_GLOBAL) return true;
  }
  return false;
}

/* A call that is given no object and gives nothing back can only be for the library's own state. */
static bool sets_library_state(const struct step *step) {
  for (uint32_t i = 0; i < step->call.event.argument_count; i++)
    if (step->call.event.arguments[i] + INT32_MAX > UINT32_MAX) return false;
  return step->end == STEP_RETURNED && !step->result && step->before == step->after;
}

static bool carries_on(struct story *story, const struct step *step) {
  if (step->call.event.callee == story->steps.items[story->first].call.event.callee) return false;
  return mark_reach(story, step) || changes_needed_object(story, step);
}

void story_keep(struct story *story, size_t count) {
  struct step *steps = story->steps.items;
  for (size_t i = story->first; i < story->steps.count; i++) {
    size_t number = i - story->first;
    if (number >= count && (number - count >= MAX_LATER_STEPS || !carries_on(story, &steps[i])))
      break;
    steps[i].kept = true;
    mark_reach(story, &steps[i]);
  }
  struct table setters = {0};
  for (size_t i = story->first; i-- > 0;) {
    steps[i].kept =
        changes_needed_object(story, &steps[i]) ||
        (sets_library_state(&steps[i]) && table_add(&setters, steps[i].call.event.callee));
    if (steps[i].kept) mark_reach(story, &steps[i]);
  }
  table_free(&setters);
}
