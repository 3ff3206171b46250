#include "engine/export/print/lvalues.h"

#include "support/hash.h"
#include "support/tuning.h"

#include <ctype.h>
#include <inttypes.h>

enum { UNSET_BYTE = 0xbe };

/* For an object whose type does not fit it, so that nothing is read from it. */
static const struct type opaque_type = {.kind = TYPE_OTHER};

const struct type *array_type(struct printer *printer, const struct type *element, uint64_t count) {
  struct type array = {TYPE_ARRAY, .size = element->size * count, .target = element};
  return printer_keep(printer, xmemdup(&array, sizeof array));
}

struct lvalue *lvalue_add(struct printer *printer, const char *text, const struct type *type,
                          uint64_t address) {
  const struct memory *memory = printer->memory;
  if (!memory_bytes(memory, address, type->size)) return NULL;
  struct lvalue *lvalue = printer_keep(printer, xcalloc(1, sizeof *lvalue));
  *lvalue = (struct lvalue){text, type, address, memory_object_at(memory, address),
                            .held = printer_keep(printer, xcalloc(type->size + 1, 1))};
  VEC_PUSH(&printer->lvalues, lvalue);
  return lvalue;
}

struct lvalue *lvalue_add_target(struct printer *printer, const char *pointer,
                                 const struct type *type, uint64_t address) {
  const struct object *object = memory_object_at(printer->memory, address);
  const struct type *target = type->target;
  if (!object) return NULL;
  uint64_t room = object->address + object->size - address;
  if (type_is_byte(target))
    return lvalue_add(printer, pointer, array_type(printer, target, room), address);
  return lvalue_add(printer, printer_text(printer, "*%s", pointer),
                    target->size <= room ? target : &opaque_type, address);
}

/* Prefers an lvalue that starts at the address to one that contains it, and then one with a
 * variable. A block that the library made contains any address in it, though its type may be
 * smaller. */
struct lvalue *lvalue_at(const struct printer *printer, uint64_t address) {
  const struct object *object = memory_object_at(printer->memory, address);
  struct lvalue *best = NULL;
  int best_score = 0;
  VEC_EACH (item, &printer->lvalues) {
    struct lvalue *lvalue = *item;
    uint64_t offset = address - lvalue->address, size = lvalue->type->size;
    if (lvalue->object != object || lvalue->is_copied) continue;
    bool holds = offset < size || (offset == size && lvalue->type->kind == TYPE_ARRAY) ||
                 object->made_by_library;
    int score = offset == 0 ? 3 + lvalue->is_named : holds ? 1 + lvalue->is_named : 0;
    if (score > best_score) best = lvalue, best_score = score;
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

static void give_name(struct printer *printer, struct lvalue *lvalue) {
  bool is_array = lvalue->type->kind == TYPE_ARRAY;
  const struct type *element = element_of(lvalue);
  const char *path = lvalue->text + !is_array, *last = path + strlen(path);
  while (last > path && (isalnum((uint8_t)last[-1]) || last[-1] == '_'))
    last--;
  const char *name = printer_name(printer, last);
  printer_statement(printer, STATEMENT_CALL, "%s%s *%s = %s;", element->is_const ? "const " : "",
                    element->name ? element->name : "void", name, path);
  struct statement *first = printer->statements->items + printer->call_start++;
  struct statement *end = printer->statements->items + printer->statements->count - 1, line = *end;
  memmove(first + 1, first, (end - first) * sizeof line);
  *first = line;
  lvalue->text = is_array ? name : printer_text(printer, "*%s", name);
  lvalue->is_named = true;
}

const char *lvalue_pointer(struct printer *printer, struct lvalue *lvalue) {
  if (!lvalue->is_named) give_name(printer, lvalue);
  if (lvalue->type->kind == TYPE_ARRAY) return lvalue->text;
  return *lvalue->text == '*' ? lvalue->text + 1 : printer_text(printer, "&%s", lvalue->text);
}

static bool converts(const struct type *from, const struct type *to) {
  if (from->is_const && !to->is_const) return false;
  return to->kind == TYPE_VOID || (from->name && to->name && strcmp(from->name, to->name) == 0);
}

const char *lvalue_pointer_into(struct printer *printer, struct lvalue *lvalue,
                                const struct type *type, uint64_t address) {
  const char *pointer = lvalue_pointer(printer, lvalue);
  const struct type *element = element_of(lvalue);
  int64_t offset = (int64_t)(address - lvalue->address), stride = (int64_t)element->size;
  bool in_step = !offset || (stride && offset % stride == 0);
  if (offset && in_step) pointer = printer_text(printer, "%s + %" PRId64, pointer, offset / stride);
  if (!in_step) pointer = printer_text(printer, "(char *)%s + %" PRId64, pointer, offset);
  if (!type->name || (in_step && converts(element, type->target))) return pointer;
  return printer_text(printer, offset ? "(%s)(%s)" : "(%s)%s", type->name, pointer);
}

static void add_leaves(struct printer *printer, struct leaf whole, leaves_t *leaves);

static void add_members(struct printer *printer, const char *prefix, const struct type *record,
                        uint64_t offset, leaves_t *leaves) {
  if (record->kind != TYPE_RECORD ||
      !table_get(printer->request->headers, hash_text(record->header, 0)))
    return;
  VEC_EACH (member, record->members) {
    uint64_t size = member->bits ? (member->shift + member->bits + 7U) / 8 : member->type->size;
    if (member->offset + size > record->size) continue;
    if (member->name)
      add_leaves(printer,
                 (struct leaf){printer_text(printer, "%s%s", prefix, member->name), member->type,
                               offset + member->offset, member->shift, member->bits},
                 leaves);
    else
      add_members(printer, prefix, member->type, offset + member->offset, leaves);
  }
}

static void add_leaves(struct printer *printer, struct leaf whole, leaves_t *leaves) {
  const struct type *type = whole.type;
  const char *text = whole.text;
  if (type->kind == TYPE_RECORD) {
    const char *prefix =
        *text == '*' ? printer_text(printer, "%s->", text + 1) : printer_text(printer, "%s.", text);
    add_members(printer, prefix, type, whole.offset, leaves);
    return;
  }
  if (*text == '*') whole.text = printer_text(printer, "%s[0]", text + 1);
  if (type_is_number(type) || type->kind == TYPE_POINTER || type_is_bytes(type) ||
      type_is_container(type)) {
    VEC_PUSH(leaves, whole);
    return;
  }
  uint64_t count = type->kind == TYPE_ARRAY ? type->size / type->target->size : 0;
  for (uint64_t i = 0; i < count && i < EXPORT_MAX_LEAVES && leaves->count < EXPORT_MAX_LEAVES; i++)
    add_leaves(printer,
               (struct leaf){printer_text(printer, "%s[%" PRIu64 "]", text, i), type->target,
                             .offset = whole.offset + i * type->target->size},
               leaves);
}

leaves_t lvalue_leaves(struct printer *printer, const struct lvalue *lvalue) {
  leaves_t leaves = {0};
  add_leaves(printer, (struct leaf){lvalue->text, .type = lvalue->type}, &leaves);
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
  /* A single byte with the value of an unset one is more likely data. */
  bool lone =
      end < size && bytes[end] != old[end] && (end + 1 == size || bytes[end + 1] != UNSET_BYTE);
  return end + lone;
}
