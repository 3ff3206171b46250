#include "engine/export/print/expressions.h"

#include "engine/export/escape.h"
#include "support/c_string.h"
#include "support/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_LOCAL_BYTES = 1 << 16, BYTES_ON_A_LINE = 12, MAX_DIGITS = 17 };

static const struct type byte_type = {TYPE_INTEGER, "unsigned char", .size = 1};

static bool is_cxx(const struct printer *printer) { return printer->request->is_cxx; }

static const char *expression_of_floating(struct printer *printer, uint64_t bits) {
  double number = 0;
  memcpy(&number, &bits, sizeof number);
  if (isnan(number)) return "(HUGE_VAL - HUGE_VAL)";
  if (isinf(number)) return number < 0 ? "-HUGE_VAL" : "HUGE_VAL";
  const char *text = printer_text(printer, "%.15g", number);
  if (strtod(text, NULL) != number) text = printer_text(printer, "%.*g", MAX_DIGITS, number);
  return strpbrk(text, ".e") ? text : printer_text(printer, "%s.0", text);
}

static const char *expression_of_number(struct printer *printer, const struct type *type,
                                        uint64_t value) {
  if (type->kind == TYPE_FLOATING) return expression_of_floating(printer, value);
  if (type->kind == TYPE_BOOL && is_cxx(printer)) return value & 1 ? "true" : "false";
  const char *text =
      !type->is_signed ? printer_text(printer, "%" PRIu64 "%s", value, value > INT32_MAX ? "u" : "")
      : (int64_t)value == INT64_MIN ? "(-9223372036854775807 - 1)"
                                    : printer_text(printer, "%" PRId64, (int64_t)value);
  return type->kind == TYPE_ENUM && type->name ? printer_text(printer, "(%s)%s", type->name, text)
                                               : text;
}

const char *expression_of_string(struct printer *printer, const uint8_t *bytes, size_t size) {
  return printer_keep(printer, c_string_of(bytes, size));
}

/* Unlike a string, a list can fill an array to its last byte in C++. */
static const char *expression_of_list(struct printer *printer, const uint8_t *bytes, size_t size,
                                      bool is_signed) {
  struct bytes text = bytes_copy("{", 1);
  for (size_t i = 0; i < size; i++) {
    bytes_printf(&text, !i ? "" : i % BYTES_ON_A_LINE ? ", " : ",\n      ");
    if (bytes[i] >= ' ' && bytes[i] <= '~' && !strchr("'\\", bytes[i]))
      bytes_printf(&text, "'%c'", bytes[i]);
    else
      bytes_printf(&text, is_signed ? "'\\x%02x'" : "0x%02x", bytes[i]);
  }
  bytes_append(&text, "}", 1);
  return printer_keep(printer, text.data);
}

/* The bytes that a string, view or vector holds; null if they are not known. */
static const uint8_t *held_bytes(const struct printer *printer, const struct type *type,
                                 const uint8_t *bytes, size_t *size) {
  uint64_t words[2];
  memcpy(words, bytes, sizeof words);
  uint64_t start = words[type->kind == TYPE_VIEW];
  *size = type->kind == TYPE_VECTOR ? words[1] - start : words[type->kind == TYPE_STRING];
  return *size ? memory_bytes(printer->memory, start, *size) : bytes;
}

const char *expression_of_container(struct printer *printer, const struct type *type,
                                    const uint8_t *bytes) {
  size_t size = 0;
  const uint8_t *held = held_bytes(printer, type, bytes, &size);
  if (!held) return NULL;
  if (type->kind == TYPE_VECTOR)
    return printer_text(printer, "%s%s", type->name,
                        expression_of_list(printer, held, size, !strstr(type->name, "unsigned")));
  const char *text = expression_of_string(printer, held, size);
  return memchr(held, 0, size) ? printer_text(printer, "%s(%s, %zu)", type->name, text, size)
                               : text;
}

static void assign_leaf(struct printer *printer, const struct leaf *leaf, const uint8_t *bytes,
                        const uint8_t *old) {
  const struct type *type = leaf->type;
  const uint8_t *own = bytes + leaf->offset;
  const char *value = NULL;
  if (type_is_bytes(type)) {
    size_t size = changed_size(own, old + leaf->offset, type->size);
    if (size)
      printer_statement(printer, STATEMENT_CALL, "memcpy(%s, %s, %zu);", leaf->text,
                        expression_of_string(printer, own, size), size);
  } else if (type_is_container(type)) {
    value = expression_of_container(printer, type, own);
  } else if (type->kind == TYPE_POINTER) {
    value = expression_of(printer, value_of_address(printer->memory, type, leaf_value(leaf, bytes)),
                          NULL);
  } else {
    value = expression_of(printer, value_of_number(type, leaf_value(leaf, bytes)), NULL);
  }
  if (value) printer_statement(printer, STATEMENT_CALL, "%s = %s;", leaf->text, value);
}

static void assign_changes(struct printer *printer, struct lvalue *lvalue, const uint8_t *bytes) {
  if (memcmp(bytes, lvalue->held, lvalue->type->size) == 0) return;
  lvalue_pointer(printer, lvalue);
  leaves_t leaves = lvalue_leaves(printer, lvalue);
  VEC_EACH (leaf, &leaves)
    if (leaf_differs(leaf, bytes, lvalue->held) && !leaf_is_unset(leaf, bytes))
      assign_leaf(printer, leaf, bytes, lvalue->held);
  VEC_FREE(&leaves);
  memcpy(lvalue->held, bytes, lvalue->type->size);
}

static const char *zero_of(const struct printer *printer, const struct type *type) {
  if (is_cxx(printer)) return "{}";
  return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD ? "{0}" : "0";
}

static const char *expression_of_record(struct printer *printer, const struct type *type,
                                        const uint8_t *bytes, const char *wish) {
  struct lvalue lvalue = {printer_name(printer, wish), type, .is_named = true,
                          .held = printer_keep(printer, xcalloc(type->size, 1))};
  printer_statement(printer, STATEMENT_CALL, "%s = %s;",
                    printer_declarator(printer, type, lvalue.text), zero_of(printer, type));
  assign_changes(printer, &lvalue, bytes);
  return lvalue.text;
}

static bool is_input(const struct printer *printer, const uint8_t *bytes, size_t size) {
  const struct bytes *input = printer->request->input;
  return bytes && size >= input->size && (input->size || size <= 1) &&
         memcmp(bytes, bytes_text(input), input->size) == 0;
}

static bool holds_input(const struct printer *printer, const struct type *type,
                        const uint8_t *bytes) {
  size_t size = type->size;
  if (type_is_container(type)) bytes = held_bytes(printer, type, bytes, &size);
  return (type_is_container(type) || type_is_bytes(type)) && is_input(printer, bytes, size);
}

static void declare_array(struct printer *printer, struct lvalue *lvalue) {
  const struct type *type = lvalue->type, *element = type->target;
  const uint8_t *bytes = lvalue_bytes(lvalue);
  const char *count = printer_text(printer, "%" PRIu64, type->size / element->size);
  const char *value = zero_of(printer, type);
  if (type_is_bytes(type)) {
    size_t size = changed_size(bytes, lvalue->held, type->size);
    const struct bytes *input = printer->request->input;
    if (size < input->size && is_input(printer, bytes, type->size)) size = input->size;
    if (size + 1 >= type->size) count = "";
    value = size < type->size ? expression_of_string(printer, bytes, size)
                              : expression_of_list(printer, bytes, size, element->is_signed);
    lvalue_sync(lvalue);
  }
  printer_statement(printer, STATEMENT_CALL, "%s%s[%s] = %s;",
                    type->size > MAX_LOCAL_BYTES ? "static " : "",
                    printer_declarator(printer, element, lvalue->text), count, value);
}

/* For an object that the library is going to free, and which must so be allocated. */
static void declare_block(struct printer *printer, struct lvalue *lvalue) {
  bool is_array = lvalue->type->kind == TYPE_ARRAY;
  const struct type *element = is_array ? lvalue->type->target : lvalue->type;
  const char *name = lvalue->text, *pointer = printer_declarator(printer, element, "*");
  printer_statement(printer, STATEMENT_CALL, "%s%s = (%s)calloc(%" PRIu64 ", sizeof *%s);", pointer,
                    name, pointer, lvalue->type->size / element->size, name);
  if (!is_array) lvalue->text = printer_text(printer, "*%s", name);
}

static void declare_single(struct printer *printer, struct lvalue *lvalue) {
  const struct type *type = lvalue->type;
  const uint8_t *bytes = lvalue_bytes(lvalue);
  struct leaf leaf = {.type = type};
  const char *value =
      type_is_container(type) ? expression_of_container(printer, type, bytes)
      : type_is_number(type) && !leaf_is_unset(&leaf, bytes)
          ? expression_of(printer, value_of_number(type, leaf_value(&leaf, bytes)), NULL)
          : NULL;
  if (value) lvalue_sync(lvalue);
  printer_statement(printer, STATEMENT_CALL, "%s = %s;",
                    printer_declarator(printer, type, lvalue->text),
                    value ? value : zero_of(printer, type));
}

static bool has_lvalue(const struct printer *printer, const struct object *object) {
  VEC_EACH (lvalue, &printer->lvalues)
    if ((*lvalue)->object == object) return true;
  return false;
}

/* Such an object cannot be written out as bytes, since addresses change. */
static bool holds_address(const struct printer *printer, const struct object *object) {
  uint64_t word = 0;
  for (size_t at = 0; at + sizeof word <= object->size; at += sizeof word) {
    memcpy(&word, object->bytes + at, sizeof word);
    if (memory_object_at(printer->memory, word)) return true;
  }
  return false;
}

/* The whole object, if it can be an array of the type; otherwise one value at the address. */
static struct lvalue *declare(struct printer *printer, const struct type *target, uint64_t address,
                              const char *wish) {
  const struct object *object = memory_object_at(printer->memory, address);
  bool is_empty = address == object->address + object->size;
  struct type *element =
      printer_keep(printer, xmemdup(target->kind == TYPE_VOID || is_empty ? &byte_type : target,
                                    sizeof *element));
  element->is_const = false;
  if (element->kind == TYPE_OTHER || !element->size) return NULL;
  if (target->kind == TYPE_VOID && holds_address(printer, object)) return NULL;
  const struct type *type = element;
  uint64_t count = object->size / element->size;
  if (object->size % element->size == 0 && (address - object->address) % element->size == 0 &&
      (count > 1 || type_is_byte(element)) && !type_is_container(element) &&
      !has_lvalue(printer, object)) {
    type = array_type(printer, element, count);
    address = object->address;
  }
  struct lvalue *lvalue = lvalue_add(printer, NULL, type, address);
  if (!lvalue) return NULL;
  if (*object->name && !strpbrk(object->name, ".<")) wish = object->name;
  lvalue->text =
      printer_name(printer, holds_input(printer, type, lvalue_bytes(lvalue)) ? "input" : wish);
  lvalue->is_named = true;
  if (object->freed_by_library && !type_is_container(type))
    declare_block(printer, lvalue);
  else if (type->kind == TYPE_ARRAY)
    declare_array(printer, lvalue);
  else
    declare_single(printer, lvalue);
  assign_changes(printer, lvalue, lvalue_bytes(lvalue));
  return lvalue;
}

static const char *expression_of_function(struct printer *printer, uint64_t address) {
  const struct symbol *symbol =
      symbolizer_function_at(printer->request->symbolizer, &printer->memory->modules, address);
  if (!symbol) return printer_refuse(printer, REFUSAL_UNNAMED_FUNCTION, NULL);
  const char *name = symbol->function + strspn(symbol->function, "_");
  const char *intercepted = text_after(name, "interceptor_");
  name =
      intercepted ? text_or(text_after(intercepted, "trampoline_"), intercepted) : symbol->function;
  name = text_or(text_after(name, "(anonymous namespace)::"), name);
  return printer_text(printer, "%.*s", (int)strcspn(name, "("), name);
}

/* A constant string, which needs no variable; otherwise null. */
static const char *expression_of_constant(struct printer *printer, const struct type *type,
                                          const struct object *object) {
  const struct type *target = type->target;
  if (object->storage != STORAGE_GLOBAL || !type_is_byte(target) || !target->is_const ||
      strnlen((const char *)object->bytes, object->size) + 1 != object->size)
    return NULL;
  const char *text = expression_of_string(printer, object->bytes, object->size - 1);
  return strcmp(target->name, "char") == 0 ? text
                                           : printer_text(printer, "(%s)%s", type->name, text);
}

/* A pointer into an object, which gets a variable if it is the test's and has none yet. */
static const char *expression_of_address(struct printer *printer, const struct value *value,
                                         const char *wish) {
  const struct type *type = value->type;
  uint64_t address = value->words[0];
  struct lvalue *lvalue = lvalue_at(printer, address);
  if (!lvalue && value->kind != VALUE_RESULT) {
    const char *constant = address == value->object->address
                               ? expression_of_constant(printer, type, value->object)
                               : NULL;
    if (constant) return constant;
    lvalue = declare(printer, type->target, address, wish);
  }
  return lvalue ? lvalue_pointer_into(printer, lvalue, type, address) : NULL;
}

/* What follows a function's "..." has no declared type. An address is taken for a string. */
static struct value guess_type(const struct printer *printer, uint64_t word) {
  static const struct type number = {TYPE_INTEGER, "long", 8, .is_signed = true},
                           byte = {TYPE_INTEGER, "char", 1, .is_const = true, .is_signed = true},
                           text = {TYPE_POINTER, "const char *", 8, .target = &byte};
  return memory_object_at(printer->memory, word) ? value_of_address(printer->memory, &text, word)
                                                 : value_of_number(&number, word);
}

const char *expression_of(struct printer *printer, struct value value, const char *wish) {
  if (value.kind == VALUE_UNTYPED) value = guess_type(printer, value.words[0]);
  const struct type *type = value.type;
  const uint8_t *bytes = (const uint8_t *)value.words;
  const char *text = NULL;
  switch (value.kind) {
  case VALUE_NUMBER:
  case VALUE_ENUMERATOR:
    return value.name ? value.name : expression_of_number(printer, type, value.words[0]);
  case VALUE_STRUCT:
    if (type->kind == TYPE_VIEW) return expression_of_container(printer, type, bytes);
    return type->kind == TYPE_RECORD ? expression_of_record(printer, type, bytes, wish) : NULL;
  case VALUE_NULL:
    return "NULL";
  case VALUE_STREAM:
    return value.name;
  case VALUE_CALLBACK:
    return expression_of_function(printer, value.words[0]);
  case VALUE_SENTINEL:
    if (type->name)
      text = printer_text(printer, "(%s)%" PRId64, type->name, (int64_t)value.words[0]);
    break;
  case VALUE_BYTES:
  case VALUE_OBJECT:
  case VALUE_RESULT:
    text = expression_of_address(printer, &value, wish);
    break;
  default:
    break;
  }
  return text ? text
              : printer_refuse(printer, REFUSAL_POINTER_TARGET, text_or(type->name, "pointer"));
}

/* In C++ the block may have come from new, or belong to a container. */
void print_frees(struct printer *printer) {
  struct table freed = {0};
  for (size_t i = printer->lvalues.count; !is_cxx(printer) && i-- > 0;) {
    struct lvalue *lvalue = printer->lvalues.items[i];
    const struct object *object = lvalue->object;
    if (!object->bytes && object->made_by_library && !object->freed_by_library &&
        object->storage == STORAGE_HEAP && lvalue->address == object->address &&
        table_add(&freed, object->address))
      printer_statement(printer, STATEMENT_CALL, "free(%s);", lvalue_pointer(printer, lvalue));
  }
  table_free(&freed);
}

void print_test_changes(struct printer *printer) {
  print_frees(printer);
  /* The lvalues that are added meanwhile are up to date. */
  for (size_t i = 0, count = printer->lvalues.count; i < count; i++) {
    struct lvalue *lvalue = printer->lvalues.items[i];
    if (lvalue_bytes(lvalue) && selection_reaches(printer->request->selection, lvalue->object))
      assign_changes(printer, lvalue, lvalue_bytes(lvalue));
  }
}
