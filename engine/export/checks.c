/* Asserts what the library was seen to do, but for what would differ in another process. */
#include "engine/export/writer.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum {
  MAX_CHECKS = 12, /* of objects, after one call */
  MAX_PLACES = 128,
  MAX_CHECKED_BYTES = 1024,
  SECONDS_IN_A_DAY = 24 * 60 * 60,
};

static bool is_volatile(const struct writer *writer, uint64_t number) {
  return story_object_at(writer->subject.story, number) ||
         fabs((double)number - (double)time(NULL)) < SECONDS_IN_A_DAY;
}

static bool check_number(struct writer *writer, enum depth depth, const char *expression,
                         const struct type *type, uint64_t value) {
  double real = 0;
  memcpy(&real, &value, sizeof real);
  if (type->kind == TYPE_FLOATING ? isnan(real) : is_volatile(writer, value)) return false;
  bool rounded = type->kind == TYPE_FLOATING && isfinite(real);
  writer_line(writer, depth, rounded ? "CHECK_NEAR(%s, %s);" : "CHECK(%s == %s);", expression,
              value_of_number(writer, type, value));
  return true;
}

/* Null unless it ends within `size`, and has no bytes that were never written. */
static const char *text_at(struct writer *writer, const uint8_t *bytes, size_t size) {
  size_t length = strnlen((const char *)bytes, size);
  if (length == size || length > MAX_CHECKED_BYTES) return NULL;
  struct leaf last = {.type = &(struct type){.size = 1}, .offset = length - 1};
  return length && leaf_is_unset(&last, bytes) ? NULL : value_of_string(writer, bytes, length);
}

static void check_pointer(struct writer *writer, enum depth depth, const char *expression,
                          const struct type *type, uint64_t address) {
  const struct object *object = story_object_at(writer->subject.story, address);
  struct place *place = object && !object->made_by_library ? place_at(writer, address) : NULL;
  uint64_t offset = object ? address - object->address : 0;
  const char *text = object && !place && type_is_byte(type->target)
                         ? text_at(writer, object->bytes + offset, object->size - offset)
                         : NULL;
  if (place && place->is_named)
    writer_line(writer, depth, "CHECK(%s == %s);", expression,
                place_pointer_into(writer, place, type, address));
  else if (text)
    writer_line(writer, depth, "CHECK_TEXT(%s, %s);", expression, text);
  else
    writer_line(writer, depth, "CHECK(%s %s NULL);", expression, address ? "!=" : "==");
}

bool check_value(struct writer *writer, enum depth depth, const char *expression,
                 const struct type *type, uint64_t value) {
  if (type->kind == TYPE_POINTER) check_pointer(writer, depth, expression, type, value);
  return type->kind == TYPE_POINTER ||
         (type_is_number(type) && check_number(writer, depth, expression, type, value));
}

static bool check_bytes(struct writer *writer, const struct leaf *leaf, const uint8_t *bytes,
                        const uint8_t *old) {
  size_t size = changed_size(bytes, old, leaf->type->size);
  const char *text = text_at(writer, bytes, leaf->type->size);
  if (text && strlen((const char *)bytes) + 1 >= size)
    writer_line(writer, DEPTH_OBJECTS, "CHECK_TEXT(%s, %s);", leaf->lvalue, text);
  else if (size && size <= MAX_CHECKED_BYTES)
    writer_line(writer, DEPTH_OBJECTS, "CHECK(memcmp(%s, %s, %zu) == 0);", leaf->lvalue,
                value_of_string(writer, bytes, size), size);
  else
    return false;
  return true;
}

static bool check_leaf(struct writer *writer, const struct place *place, const struct leaf *leaf) {
  const struct type *type = leaf->type;
  const uint8_t *bytes = place_bytes(place);
  if (!leaf_differs(leaf, bytes, place->held) || leaf_is_unset(leaf, bytes)) return false;
  /* The pointer to a block of the library's has been checked, and its size is not known. */
  if (type_is_bytes(type))
    return !(place->object->made_by_library && type == place->type) &&
           check_bytes(writer, leaf, bytes + leaf->offset, place->held + leaf->offset);
  if (!type_holds_bytes(type))
    return check_value(writer, DEPTH_OBJECTS, leaf->lvalue, type, leaf_value(leaf, bytes));
  const char *value = value_of_holder(writer, type, bytes + leaf->offset);
  if (!value || strlen(value) > MAX_CHECKED_BYTES) return false;
  writer_line(writer, DEPTH_OBJECTS, "CHECK(%s == %s);", leaf->lvalue, value);
  return true;
}

static void follow(struct writer *writer, const struct leaf *leaf, uint64_t address,
                   const places_t *earlier) {
  const struct object *object = story_object_at(writer->subject.story, address);
  if (!object || !object->made_by_library || writer->places.count >= MAX_PLACES) return;
  if (place_at(writer, address)) return;
  struct place *place = place_add_target(writer, leaf->lvalue, leaf->type, address);
  VEC_EACH (old, earlier)
    if (place && (*old)->object == object && (*old)->address == address &&
        (*old)->type->size == place->type->size)
      memcpy(place->held, (*old)->held, place->type->size);
}

void check_places(struct writer *writer, bool quietly) {
  places_t earlier = writer->places;
  writer->places = (places_t){0};
  VEC_EACH (place, &earlier)
    if ((*place)->is_named && !(*place)->is_given_up && place_bytes(*place))
      VEC_PUSH(&writer->places, *place);
  size_t checks = quietly ? MAX_CHECKS : 0;
  for (size_t i = 0; i < writer->places.count; i++) {
    struct place *place = writer->places.items[i];
    leaves_t leaves = place_leaves(writer, place);
    VEC_EACH (leaf, &leaves) {
      if (checks < MAX_CHECKS) checks += check_leaf(writer, place, leaf);
      if (leaf->type->kind == TYPE_POINTER)
        follow(writer, leaf, leaf_value(leaf, place_bytes(place)), &earlier);
    }
    VEC_FREE(&leaves);
    place_catch_up(place);
  }
  VEC_FREE(&earlier);
}
