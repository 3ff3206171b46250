#include "engine/export/recorded/values/lvalues.h"

#include "engine/export/recorded/checks.h"
#include "engine/export/recorded/literals.h"
#include "engine/export/recorded/paths.h"
#include "support/tuning.h"

#include <inttypes.h>
#include <string.h>

enum { UNSET_BYTE = 0xbe };

/* For an object whose type does not fit it, so that nothing is read from it. */
static const struct type opaque_type = {.kind = TYPE_OTHER};

const struct type *array_type(struct printer *printer, const struct type *element, uint64_t count) {
  struct type array = {TYPE_ARRAY, .size = element->size * count, .target = element};
  return writer_keep(printer->writer, xmemdup(&array, sizeof array));
}

struct lvalue *lvalue_add(struct printer *printer, const char *text, const struct type *type,
                          uint64_t address) {
  const struct memory *memory = printer->writer->memory;
  if (!memory_bytes(memory, address, type->size)) return NULL;
  struct lvalue *lvalue = writer_keep(printer->writer, xcalloc(1, sizeof *lvalue));
  *lvalue = (struct lvalue){text, type, address, memory_object_at(memory, address),
                            .held = writer_keep(printer->writer, xcalloc(type->size + 1, 1))};
  VEC_PUSH(&printer->lvalues, lvalue);
  return lvalue;
}

struct lvalue *lvalue_add_target(struct printer *printer, const char *pointer,
                                 const struct type *target, uint64_t address) {
  const struct object *object = memory_object_at(printer->writer->memory, address);
  if (!object) return NULL;
  uint64_t room = object->address + object->size - address;
  struct lvalue *lvalue =
      type_is_byte(target)
          ? lvalue_add(printer, pointer, array_type(printer, target, room), address)
          : lvalue_add(printer, writer_text(printer->writer, "*%s", pointer),
                       target->size <= room ? target : &opaque_type, address);
  lvalue_sync(lvalue);
  return lvalue;
}

/* Prefers an lvalue that starts at the address to one that contains it, and then the latest. */
struct lvalue *lvalue_at(const struct printer *printer, uint64_t address) {
  const struct object *object = memory_object_at(printer->writer->memory, address);
  struct lvalue *best = NULL;
  VEC_EACH (item, &printer->lvalues) {
    struct lvalue *lvalue = *item;
    uint64_t offset = address - lvalue->address, size = lvalue->type->size;
    if (lvalue->object != object || lvalue->is_copied) continue;
    bool holds = offset < size || (offset == size && lvalue->type->kind == TYPE_ARRAY);
    if (!offset || (holds && !(best && best->address == address))) best = lvalue;
  }
  return best;
}

const uint8_t *lvalue_bytes(const struct lvalue *lvalue) {
  const struct object *object = lvalue->object;
  return object->bytes ? object->bytes + (lvalue->address - object->address) : NULL;
}

void lvalue_sync(struct lvalue *lvalue) {
  memcpy(lvalue->held, lvalue_bytes(lvalue), lvalue->type->size);
}

static const struct type *element_of(const struct lvalue *lvalue) {
  return lvalue->type->kind == TYPE_ARRAY ? lvalue->type->target : lvalue->type;
}

void lvalue_absorb(const struct printer *printer, struct lvalue *lvalue, size_t call) {
  const struct recording *recording = printer->writer->recording;
  uint64_t offset = lvalue->address - lvalue->object->address;
  for (size_t i = recording_call(recording, call)->before; i < recording->results[call].after;
       i++) {
    const struct memory_change *change = &printer->writer->memory->changes.items[i];
    if (change->object != lvalue->object || !change->from || !change->to) continue;
    for (size_t at = 0; at < lvalue->type->size; at++)
      if (change->from[offset + at] != change->to[offset + at])
        lvalue->held[at] = change->to[offset + at];
  }
}

static const char *lvalue_pointer(struct printer *printer, const struct lvalue *lvalue) {
  if (lvalue->type->kind == TYPE_ARRAY) return lvalue->text;
  return *lvalue->text == '*' ? lvalue->text + 1
                              : writer_text(printer->writer, "&%s", lvalue->text);
}

bool type_holds_elements(const struct type *type) {
  const struct type *element = type->element;
  return type_is_container(type) ||
         (element && strcmp(type->standard_name, "vector") == 0 && element->name &&
          (element->kind == TYPE_STRING ||
           (type_is_number(element) && element->kind != TYPE_BOOL)));
}

static bool converts(const struct type *from, const struct type *to) {
  if (from->is_const && !to->is_const) return false;
  return to->kind == TYPE_VOID || (from->name && to->name && strcmp(from->name, to->name) == 0);
}

static bool has_base(const struct type *derived, const struct type *base) {
  VEC_EACH (member, derived->members)
    if (!member->name && member->type->kind == TYPE_RECORD &&
        (converts(member->type, base) || has_base(member->type, base)))
      return true;
  return false;
}

const char *lvalue_pointer_into(struct printer *printer, const struct lvalue *lvalue,
                                const struct type *type, uint64_t address) {
  const char *pointer = lvalue_pointer(printer, lvalue);
  const struct type *element = element_of(lvalue);
  int64_t offset = (int64_t)(address - lvalue->address), stride = (int64_t)element->size;
  bool in_step = !offset || (stride && offset % stride == 0);
  if (offset && in_step)
    pointer = writer_text(printer->writer, "%s + %" PRId64, pointer, offset / stride);
  if (!in_step) pointer = writer_text(printer->writer, "(char *)%s + %" PRId64, pointer, offset);
  bool is_base = printer->writer->draft->is_cxx && element->kind == TYPE_RECORD &&
                 type->target->kind == TYPE_RECORD && has_base(element, type->target);
  if (!type->name || (in_step && (is_base || converts(element, type->target)))) return pointer;
  return writer_text(printer->writer, offset ? "(%s)(%s)" : "(%s)%s", type->name, pointer);
}

struct leaf_search {
  struct printer *printer;
  const uint8_t *bytes;
  leaves_t leaves;
};

static void add_leaves(struct leaf_search *search, struct leaf whole);

static void add_members(struct leaf_search *search, const char *prefix, const struct type *record,
                        uint64_t offset) {
  struct writer *writer = search->printer->writer;
  if (!type_has_visible_members(writer, record)) {
    VEC_PUSH(&search->leaves, (struct leaf){NULL, record, .offset = offset});
    return;
  }
  const struct member *in_use =
      record->is_union ? member_in_use(writer->memory, record, search->bytes + offset) : NULL;
  VEC_EACH (member, record->parts) {
    uint64_t size = member->bits ? (member->shift + member->bits + 7U) / 8 : member->type->size;
    if (member->offset + size > record->size || (in_use && member != in_use)) continue;
    struct leaf leaf = {NULL, member->type, offset + member->offset, member->shift, member->bits};
    if (member->is_hidden) {
      VEC_PUSH(&search->leaves, leaf);
    } else if (member->name) {
      leaf.text = writer_text(writer, "%s%s", prefix, member->name);
      add_leaves(search, leaf);
    } else {
      add_members(search, prefix, member->type, leaf.offset);
    }
  }
}

static void add_leaves(struct leaf_search *search, struct leaf whole) {
  struct writer *writer = search->printer->writer;
  const struct type *type = whole.type;
  const char *text = whole.text;
  uint64_t count = type->kind == TYPE_ARRAY ? type->size / type->target->size : 0;
  if (type->kind == TYPE_RECORD) {
    add_members(search, writer_text(writer, *text == '*' ? "%s->" : "%s.", text + (*text == '*')),
                type, whole.offset);
  } else if (type_is_number(type) || type->kind == TYPE_POINTER || type_is_bytes(type) ||
             type_holds_elements(type)) {
    VEC_PUSH(&search->leaves, whole);
  } else if (type->kind != TYPE_ARRAY || search->leaves.count + count > EXPORT_MAX_LEAVES) {
    whole.text = NULL;
    VEC_PUSH(&search->leaves, whole);
  } else {
    for (uint64_t i = 0; i < count; i++)
      add_leaves(search,
                 (struct leaf){writer_text(writer, "%s[%" PRIu64 "]", text, i), type->target,
                               .offset = whole.offset + i * type->target->size});
  }
}

leaves_t lvalue_leaves(struct printer *printer, const struct lvalue *lvalue, const uint8_t *bytes) {
  struct leaf_search search = {printer, .bytes = bytes};
  add_leaves(&search, (struct leaf){lvalue->text, .type = lvalue->type});
  return search.leaves;
}

static size_t leaf_size(const struct leaf *leaf) {
  return leaf->bits ? (leaf->shift + leaf->bits + 7U) / 8 : leaf->type->size;
}

uint64_t leaf_value(const struct leaf *leaf, const uint8_t *bytes) {
  if (!leaf->bits) return number_in_memory(leaf->type, bytes + leaf->offset).words[0];
  uint64_t value = 0;
  memcpy(&value, bytes + leaf->offset,
         leaf_size(leaf) < sizeof value ? leaf_size(leaf) : sizeof value);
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
  /* A single byte with the value of an unset one is more likely data. */
  bool lone =
      end < size && bytes[end] != old[end] && (end + 1 == size || bytes[end + 1] != UNSET_BYTE);
  return end + lone;
}
