/* The places that the written test can name, and the leaves within them. */
#include "engine/export/writer.h"

#include "support/hash.h"

#include <ctype.h>
#include <inttypes.h>

enum { MAX_LEAVES = 4096, UNSET_BYTE = 0xbe };

/* Where the test's source has only a declaration. */
static const struct type opaque_type = {.kind = TYPE_OTHER};

const struct type *array_type(struct writer *writer, const struct type *element, uint64_t count) {
  struct type array = {TYPE_ARRAY, .size = element->size * count, .target = element};
  return writer_keep(writer, xmemdup(&array, sizeof array));
}

struct place *place_add(struct writer *writer, const char *lvalue, const struct type *type,
                        uint64_t address) {
  const struct story *story = writer->subject.story;
  if (!story_bytes(story, address, type->size)) return NULL;
  struct place *place = writer_keep(writer, xcalloc(1, sizeof *place));
  *place = (struct place){lvalue, type, address, story_object_at(story, address),
                          .held = writer_keep(writer, xcalloc(type->size + 1, 1))};
  VEC_PUSH(&writer->places, place);
  return place;
}

struct place *place_add_target(struct writer *writer, const char *pointer, const struct type *type,
                               uint64_t address) {
  const struct object *object = story_object_at(writer->subject.story, address);
  const struct type *target = type->target;
  if (!object) return NULL;
  uint64_t room = object->address + object->size - address;
  if (type_is_byte(target))
    return place_add(writer, pointer, array_type(writer, target, room), address);
  return place_add(writer, writer_text(writer, "*%s", pointer),
                   target->size <= room ? target : &opaque_type, address);
}

/* One that starts there is better than one that only holds it; one with a variable is better yet.
 * What the library made is one whole, though its type may show only a part. */
struct place *place_at(const struct writer *writer, uint64_t address) {
  const struct object *object = story_object_at(writer->subject.story, address);
  struct place *best = NULL;
  int best_score = 0;
  VEC_EACH (item, &writer->places) {
    struct place *place = *item;
    uint64_t offset = address - place->address, size = place->type->size;
    if (place->object != object || place->is_given_up) continue;
    bool holds = offset < size || (offset == size && place->type->kind == TYPE_ARRAY) ||
                 object->made_by_library;
    int score = offset == 0 ? 3 + place->is_named : holds ? 1 + place->is_named : 0;
    if (score > best_score) best = place, best_score = score;
  }
  return best;
}

const uint8_t *place_bytes(const struct place *place) {
  const struct object *object = place->object;
  return object->bytes ? object->bytes + (place->address - object->address) : NULL;
}

void place_catch_up(struct place *place) {
  memcpy(place->held, place_bytes(place), place->type->size);
}

static const struct type *element_of(const struct place *place) {
  return place->type->kind == TYPE_ARRAY ? place->type->target : place->type;
}

static void give_name(struct writer *writer, struct place *place) {
  bool is_array = place->type->kind == TYPE_ARRAY;
  const struct type *element = element_of(place);
  const char *path = place->lvalue + !is_array, *last = path + strlen(path);
  while (last > path && (isalnum((uint8_t)last[-1]) || last[-1] == '_'))
    last--;
  const char *name = writer_name(writer, last);
  writer_line(writer, DEPTH_CALLS, "%s%s *%s = %s;", element->is_const ? "const " : "",
              element->name ? element->name : "void", name, path);
  struct line *first = writer->listing->items + writer->step_start++;
  struct line *end = writer->listing->items + writer->listing->count - 1, line = *end;
  memmove(first + 1, first, (end - first) * sizeof line);
  *first = line;
  place->lvalue = is_array ? name : writer_text(writer, "*%s", name);
  place->is_named = true;
}

const char *place_pointer(struct writer *writer, struct place *place) {
  if (!place->is_named) give_name(writer, place);
  if (place->type->kind == TYPE_ARRAY) return place->lvalue;
  return *place->lvalue == '*' ? place->lvalue + 1 : writer_text(writer, "&%s", place->lvalue);
}

static bool converts(const struct type *from, const struct type *to) {
  if (from->is_const && !to->is_const) return false;
  return to->kind == TYPE_VOID || (from->name && to->name && strcmp(from->name, to->name) == 0);
}

const char *place_pointer_into(struct writer *writer, struct place *place, const struct type *type,
                               uint64_t address) {
  const char *pointer = place_pointer(writer, place);
  const struct type *element = element_of(place);
  int64_t offset = (int64_t)(address - place->address), stride = (int64_t)element->size;
  bool in_step = !offset || (stride && offset % stride == 0);
  if (offset && in_step) pointer = writer_text(writer, "%s + %" PRId64, pointer, offset / stride);
  if (!in_step) pointer = writer_text(writer, "(char *)%s + %" PRId64, pointer, offset);
  if (!type->name || (in_step && converts(element, type->target))) return pointer;
  return writer_text(writer, offset ? "(%s)(%s)" : "(%s)%s", type->name, pointer);
}

static void add_leaves(struct writer *writer, struct leaf whole, leaves_t *leaves);

static void add_members(struct writer *writer, const char *prefix, const struct type *record,
                        uint64_t offset, leaves_t *leaves) {
  if (record->kind != TYPE_RECORD ||
      !table_get(&writer->subject.source->headers, hash_text(record->header, 0)))
    return;
  VEC_EACH (member, record->members) {
    uint64_t size = member->bits ? (member->shift + member->bits + 7U) / 8 : member->type->size;
    if (member->offset + size > record->size) continue;
    if (member->name)
      add_leaves(writer,
                 (struct leaf){writer_text(writer, "%s%s", prefix, member->name), member->type,
                               offset + member->offset, member->shift, member->bits},
                 leaves);
    else
      add_members(writer, prefix, member->type, offset + member->offset, leaves);
  }
}

static void add_leaves(struct writer *writer, struct leaf whole, leaves_t *leaves) {
  const struct type *type = whole.type;
  const char *lvalue = whole.lvalue;
  if (type->kind == TYPE_RECORD) {
    const char *prefix = *lvalue == '*' ? writer_text(writer, "%s->", lvalue + 1)
                                        : writer_text(writer, "%s.", lvalue);
    add_members(writer, prefix, type, whole.offset, leaves);
    return;
  }
  if (*lvalue == '*') whole.lvalue = writer_text(writer, "%s[0]", lvalue + 1);
  if (type_is_number(type) || type->kind == TYPE_POINTER || type_is_bytes(type) ||
      type_holds_bytes(type)) {
    VEC_PUSH(leaves, whole);
    return;
  }
  uint64_t count = type->kind == TYPE_ARRAY ? type->size / type->target->size : 0;
  for (uint64_t i = 0; i < count && i < MAX_LEAVES && leaves->count < MAX_LEAVES; i++)
    add_leaves(writer,
               (struct leaf){writer_text(writer, "%s[%" PRIu64 "]", lvalue, i), type->target,
                             .offset = whole.offset + i * type->target->size},
               leaves);
}

leaves_t place_leaves(struct writer *writer, const struct place *place) {
  leaves_t leaves = {0};
  add_leaves(writer, (struct leaf){place->lvalue, .type = place->type}, &leaves);
  return leaves;
}

static size_t leaf_size(const struct leaf *leaf) {
  return leaf->bits ? (leaf->shift + leaf->bits + 7U) / 8 : leaf->type->size;
}

uint64_t leaf_value(const struct leaf *leaf, const uint8_t *bytes) {
  uint64_t value = 0;
  size_t size = leaf_size(leaf) < sizeof value ? leaf_size(leaf) : sizeof value;
  memcpy(&value, bytes + leaf->offset, size);
  if (leaf->type->kind == TYPE_FLOATING && size == sizeof(float)) {
    float narrow = 0;
    memcpy(&narrow, &value, sizeof narrow);
    memcpy(&value, &(double){narrow}, sizeof value);
  }
  if (!leaf->bits) return value;
  unsigned unused = 64 - leaf->bits;
  value = value >> leaf->shift << unused;
  return leaf->type->is_signed ? (uint64_t)((int64_t)value >> unused) : value >> unused;
}

bool leaf_differs(const struct leaf *leaf, const uint8_t *a, const uint8_t *b) {
  return leaf->bits ? leaf_value(leaf, a) != leaf_value(leaf, b)
                    : memcmp(a + leaf->offset, b + leaf->offset, leaf->type->size) != 0;
}

bool leaf_is_unset(const struct leaf *leaf, const uint8_t *bytes) {
  for (size_t i = 0; i < leaf_size(leaf); i++)
    if (bytes[leaf->offset + i] != UNSET_BYTE) return false;
  return true;
}

size_t changed_size(const uint8_t *bytes, const uint8_t *old, size_t size) {
  size_t end = size;
  while (end && (bytes[end - 1] == UNSET_BYTE || bytes[end - 1] == old[end - 1]))
    end--;
  /* Such a byte on its own is more likely data. */
  bool lone =
      end < size && bytes[end] != old[end] && (end + 1 == size || bytes[end + 1] != UNSET_BYTE);
  return end + lone;
}
