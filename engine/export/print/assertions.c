#include "engine/export/print/assertions.h"

#include "engine/export/print/expressions.h"
#include "support/tuning.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { SECONDS_IN_A_DAY = 24 * 60 * 60 };

/* Whether a number looks like an address or the present time. */
static bool is_volatile(const struct printer *printer, uint64_t number) {
  return memory_object_at(printer->memory, number) ||
         fabs((double)number - (double)time(NULL)) < SECONDS_IN_A_DAY;
}

static bool assert_number(struct printer *printer, enum statement_role role, const char *expression,
                          const struct type *type, uint64_t value) {
  double real = 0;
  memcpy(&real, &value, sizeof real);
  if (type->kind == TYPE_FLOATING ? isnan(real) : is_volatile(printer, value)) return false;
  bool rounded = type->kind == TYPE_FLOATING && isfinite(real);
  printer_statement(printer, role, rounded ? "CHECK_NEAR(%s, %s);" : "CHECK(%s == %s);", expression,
                    expression_of(printer, value_of_number(type, value), NULL));
  return true;
}

/* Null unless it ends within `size`, and has no bytes that were never written. */
static const char *text_at(struct printer *printer, const uint8_t *bytes, size_t size) {
  size_t length = strnlen((const char *)bytes, size);
  if (length == size || length > EXPORT_MAX_ASSERTED_BYTES) return NULL;
  struct leaf last = {.type = &(struct type){.size = 1}, .offset = length - 1};
  return length && leaf_is_unset(&last, bytes) ? NULL
                                               : expression_of_string(printer, bytes, length);
}

static void assert_pointer(struct printer *printer, enum statement_role role,
                           const char *expression, const struct type *type, uint64_t address) {
  const struct object *object = memory_object_at(printer->memory, address);
  struct lvalue *lvalue = object && !object->made_by_library ? lvalue_at(printer, address) : NULL;
  uint64_t offset = object ? address - object->address : 0;
  const char *text = object && !lvalue && type_is_byte(type->target)
                         ? text_at(printer, object->bytes + offset, object->size - offset)
                         : NULL;
  if (lvalue && lvalue->is_named)
    printer_statement(printer, role, "CHECK(%s == %s);", expression,
                      lvalue_pointer_into(printer, lvalue, type, address));
  else if (text)
    printer_statement(printer, role, "CHECK_TEXT(%s, %s);", expression, text);
  else
    printer_statement(printer, role, "CHECK(%s %s NULL);", expression, address ? "!=" : "==");
}

bool assert_value(struct printer *printer, enum statement_role role, const char *expression,
                  const struct type *type, uint64_t value) {
  if (type->kind == TYPE_POINTER) assert_pointer(printer, role, expression, type, value);
  return type->kind == TYPE_POINTER ||
         (type_is_number(type) && assert_number(printer, role, expression, type, value));
}

static bool assert_bytes(struct printer *printer, const struct leaf *leaf, const uint8_t *bytes,
                         const uint8_t *old) {
  size_t size = changed_size(bytes, old, leaf->type->size);
  const char *text = text_at(printer, bytes, leaf->type->size);
  if (text && strlen((const char *)bytes) + 1 >= size)
    printer_statement(printer, STATEMENT_OBJECT_CHECK, "CHECK_TEXT(%s, %s);", leaf->text, text);
  else if (size && size <= EXPORT_MAX_ASSERTED_BYTES)
    printer_statement(printer, STATEMENT_OBJECT_CHECK, "CHECK(memcmp(%s, %s, %zu) == 0);",
                      leaf->text, expression_of_string(printer, bytes, size), size);
  else
    return false;
  return true;
}

static bool assert_leaf(struct printer *printer, const struct lvalue *lvalue,
                        const struct leaf *leaf) {
  const struct type *type = leaf->type;
  const uint8_t *bytes = lvalue_bytes(lvalue);
  if (!leaf_differs(leaf, bytes, lvalue->held) || leaf_is_unset(leaf, bytes)) return false;
  /* The pointer to a block of the library's has been checked, and its size is not known. */
  if (type_is_bytes(type))
    return !(lvalue->object->made_by_library && type == lvalue->type) &&
           assert_bytes(printer, leaf, bytes + leaf->offset, lvalue->held + leaf->offset);
  if (!type_is_container(type))
    return assert_value(printer, STATEMENT_OBJECT_CHECK, leaf->text, type, leaf_value(leaf, bytes));
  const char *value = expression_of_container(printer, type, bytes + leaf->offset);
  if (!value || strlen(value) > EXPORT_MAX_ASSERTED_BYTES) return false;
  printer_statement(printer, STATEMENT_OBJECT_CHECK, "CHECK(%s == %s);", leaf->text, value);
  return true;
}

static void follow(struct printer *printer, const struct leaf *leaf, uint64_t address,
                   const lvalues_t *earlier) {
  const struct object *object = memory_object_at(printer->memory, address);
  if (!object || !object->made_by_library || printer->lvalues.count >= EXPORT_MAX_LVALUES) return;
  if (lvalue_at(printer, address)) return;
  struct lvalue *lvalue = lvalue_add_target(printer, leaf->text, leaf->type, address);
  VEC_EACH (old, earlier)
    if (lvalue && (*old)->object == object && (*old)->address == address &&
        (*old)->type->size == lvalue->type->size)
      memcpy(lvalue->held, (*old)->held, lvalue->type->size);
}

void assert_changes(struct printer *printer, bool quietly) {
  lvalues_t earlier = printer->lvalues;
  printer->lvalues = (lvalues_t){0};
  VEC_EACH (lvalue, &earlier)
    if ((*lvalue)->is_named && !(*lvalue)->is_copied && lvalue_bytes(*lvalue))
      VEC_PUSH(&printer->lvalues, *lvalue);
  size_t checks = quietly ? EXPORT_MAX_ASSERTIONS : 0;
  for (size_t i = 0; i < printer->lvalues.count; i++) {
    struct lvalue *lvalue = printer->lvalues.items[i];
    leaves_t leaves = lvalue_leaves(printer, lvalue);
    VEC_EACH (leaf, &leaves) {
      if (checks < EXPORT_MAX_ASSERTIONS) checks += assert_leaf(printer, lvalue, leaf);
      if (leaf->type->kind == TYPE_POINTER)
        follow(printer, leaf, leaf_value(leaf, lvalue_bytes(lvalue)), &earlier);
    }
    VEC_FREE(&leaves);
    lvalue_sync(lvalue);
  }
  VEC_FREE(&earlier);
}
