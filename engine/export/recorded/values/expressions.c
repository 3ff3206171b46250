#include "engine/export/recorded/values/expressions.h"

#include "engine/export/recorded/literals.h"
#include "engine/export/recorded/paths.h"
#include "engine/export/recorded/reach.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_LOCAL_BYTES = 1 << 16 };

static const struct type byte_type = {TYPE_INTEGER, "unsigned char", .size = 1},
                         char_type = {TYPE_INTEGER, "char", 1, .is_signed = true},
                         int_type = {TYPE_INTEGER, "int", 4, .is_signed = true};

/* The bytes that a string, view or vector holds; null if they are not known. */
static const uint8_t *held_bytes(const struct writer *writer, const struct type *type,
                                 const uint8_t *bytes, size_t *size) {
  uint64_t words[2];
  memcpy(words, bytes, sizeof words);
  uint64_t start = words[type->kind == TYPE_VIEW];
  *size = type->kind == TYPE_STRING ? words[1]
          : type->kind == TYPE_VIEW ? words[0]
                                    : words[1] - start;
  return *size ? memory_bytes(writer->memory, start, *size) : bytes;
}

static const char *name_of_type(struct writer *writer, const struct type *type) {
  return type->element ? writer_text(writer, "std::vector<%s>", type->element->name) : type->name;
}

/* Null if its elements cannot be read. */
static const char *expression_of_container(struct writer *writer, const struct type *type,
                                           const uint8_t *bytes) {
  size_t size = 0;
  const uint8_t *held = held_bytes(writer, type, bytes, &size);
  const struct type *element = type->element;
  if (!held) return NULL;
  if (type->kind == TYPE_VECTOR) element = strstr(type->name, "unsigned") ? &byte_type : &char_type;
  if (!element) {
    const char *text = literal_of_text(writer, held, size);
    return memchr(held, 0, size) ? writer_text(writer, "%s(%s, %zu)", type->name, text, size)
                                 : text;
  }
  if (element->kind != TYPE_STRING)
    return writer_text(writer, "%s%s", name_of_type(writer, type),
                       literal_of_list(writer, element, held, size));
  const char *list = "";
  for (size_t at = 0; list && at + element->size <= size; at += element->size) {
    const char *text = expression_of_container(writer, element, held + at);
    list = text ? writer_text(writer, "%s%s%s", list, at ? ", " : "", text) : NULL;
  }
  return list ? writer_text(writer, "%s{%s}", name_of_type(writer, type), list) : NULL;
}

static void assign_leaf(struct printer *printer, const struct leaf *leaf, const uint8_t *bytes,
                        const uint8_t *old) {
  struct writer *writer = printer->writer;
  const struct type *type = leaf->type;
  const uint8_t *own = bytes + leaf->offset;
  if (type_is_bytes(type)) {
    size_t size = changed_size(own, old + leaf->offset, type->size);
    writer_include(writer, "string.h");
    if (size)
      draft_add(writer->draft, LINE_CODE, "memcpy(%s, %s, %zu);", leaf->text,
                literal_of_text(writer, own, size), size);
    return;
  }
  const char *value =
      type_holds_elements(type) ? expression_of_container(writer, type, own)
      : type->kind == TYPE_POINTER
          ? expression_of(printer, value_of_address(writer->memory, type, leaf_value(leaf, bytes)),
                          writer_last_word(writer, leaf->text))
          : literal_of_number(writer, value_of_number(type, leaf_value(leaf, bytes)));
  draft_add(writer->draft, LINE_CODE, "%s = %s;", leaf->text,
            value ? value : writer_refuse(writer, REFUSAL_POINTER_TARGET, type->name));
}

void note_size(struct printer *printer, uint64_t number) {
  if (number > printer->largest_size && number <= MAX_LOCAL_BYTES) printer->largest_size = number;
}

void assign_changes(struct printer *printer, struct lvalue *lvalue, const uint8_t *bytes) {
  if (memcmp(bytes, lvalue->held, lvalue->type->size) == 0) return;
  leaves_t leaves = lvalue_leaves(printer, lvalue, bytes);
  VEC_EACH (leaf, &leaves)
    if (leaf->type->kind == TYPE_INTEGER) note_size(printer, leaf_value(leaf, bytes));
  VEC_EACH (leaf, &leaves) {
    if (!leaf_differs(leaf, bytes, lvalue->held) || leaf_is_unset(leaf, bytes)) continue;
    if (leaf->text)
      assign_leaf(printer, leaf, bytes, lvalue->held);
    else if (!lvalue->object || !lvalue->object->made_by_library)
      writer_refuse(printer->writer, REFUSAL_POINTER_TARGET, text_or(lvalue->type->name, "struct"));
  }
  VEC_FREE(&leaves);
  memcpy(lvalue->held, bytes, lvalue->type->size);
}

/* `{0}` draws warnings where the first member is a struct. */
static void declare_zeroed(struct writer *writer, const char *declarator, const char *name,
                           const struct type *type) {
  if (type->kind != TYPE_ARRAY && type->kind != TYPE_RECORD) {
    draft_declare(writer->draft, declarator, name, type->kind == TYPE_POINTER ? "NULL" : "0");
  } else if (writer->draft->is_cxx) {
    draft_declare(writer->draft, writer_text(writer, "%s{}", declarator), name, NULL);
  } else {
    draft_declare(writer->draft, declarator, name, NULL);
    writer_include(writer, "string.h");
    draft_add(writer->draft, LINE_CODE, "memset(%s%s, 0, sizeof(%s));",
              type->kind == TYPE_ARRAY ? "" : "&", name, name);
  }
}

static const char *expression_of_record(struct printer *printer, const struct type *type,
                                        const uint8_t *bytes, const char *wish) {
  struct writer *writer = printer->writer;
  struct lvalue lvalue = {writer_name(writer, wish, writer_last_word(writer, type->name)), type,
                          .held = writer_keep(writer, xcalloc(type->size, 1))};
  declare_zeroed(writer, writer_declarator(writer, type->name, lvalue.text), lvalue.text, type);
  assign_changes(printer, &lvalue, bytes);
  return lvalue.text;
}

static void declare_array(struct writer *writer, struct lvalue *lvalue) {
  const struct type *type = lvalue->type, *element = type->target;
  const uint8_t *bytes = lvalue_bytes(lvalue);
  const char *count = writer_text(writer, "%" PRIu64, type->size / element->size), *value = NULL;
  size_t size = changed_size(bytes, lvalue->held, type->size);
  if (type_is_bytes(type)) {
    if (size + 1 >= type->size) count = "";
    value = size < type->size ? literal_of_text(writer, bytes, size)
                              : literal_of_list(writer, element, bytes, size);
  } else if (type_is_number(element) && size) {
    size += element->size - 1;
    value = literal_of_list(writer, element, bytes, size - size % element->size);
  }
  const char *declarator =
      writer_text(writer, "%s%s[%s]", type->size > MAX_LOCAL_BYTES ? "static " : "",
                  writer_declarator(writer, element->name, lvalue->text), count);
  if (!value) {
    declare_zeroed(writer, declarator, lvalue->text, type);
    return;
  }
  draft_declare(writer->draft, declarator, lvalue->text, value);
  lvalue_sync(lvalue);
}

/* For an object that the library is going to free, and which must so be allocated. */
static void declare_block(struct writer *writer, struct lvalue *lvalue) {
  bool is_array = lvalue->type->kind == TYPE_ARRAY;
  const struct type *element = is_array ? lvalue->type->target : lvalue->type;
  const char *name = lvalue->text, *pointer = writer_declarator(writer, element->name, "*");
  writer_include(writer, "stdlib.h");
  draft_declare(writer->draft, writer_text(writer, "%s%s", pointer, name), name,
                writer_text(writer, "(%s)calloc(%" PRIu64 ", sizeof(*%s))", pointer,
                            lvalue->type->size / element->size, name));
  if (!is_array) lvalue->text = writer_text(writer, "*%s", name);
}

static void declare_single(struct writer *writer, struct lvalue *lvalue) {
  const struct type *type = lvalue->type;
  const uint8_t *bytes = lvalue_bytes(lvalue);
  const char *declarator = writer_declarator(writer, name_of_type(writer, type), lvalue->text);
  const char *value = type_holds_elements(type) ? expression_of_container(writer, type, bytes)
                      : type_is_number(type) && !leaf_is_unset(&(struct leaf){.type = type}, bytes)
                          ? literal_of_number(writer, number_in_memory(type, bytes))
                          : NULL;
  if (!value) {
    declare_zeroed(writer, declarator, lvalue->text, type);
    return;
  }
  if (type->element) value = strchr(value, '{');
  if (*value == '"') draft_name_datum(writer->draft, value, lvalue->text);
  draft_declare(writer->draft, declarator, lvalue->text, value);
  lvalue_sync(lvalue);
}

static bool has_lvalue(const struct printer *printer, const struct object *object) {
  VEC_EACH (lvalue, &printer->lvalues)
    if ((*lvalue)->object == object) return true;
  return false;
}

/* What calls that the draft does not make have left in a struct is not the test's to write. */
static void leave_out_library_bytes(const struct printer *printer, struct lvalue *lvalue) {
  for (size_t i = 0; i < printer->call; i++)
    lvalue_absorb(printer, lvalue, i);
  const uint8_t *bytes = lvalue_bytes(lvalue);
  for (size_t at = 0; at < lvalue->type->size; at++)
    if (lvalue->held[at] != bytes[at]) lvalue->held[at] = 0;
}

/* The whole object, if it can be an array of the type; otherwise one value at the address. */
static struct lvalue *add_variable(struct printer *printer, const struct type *target,
                                   const struct object *object, uint64_t address) {
  struct writer *writer = printer->writer;
  if (target->kind == TYPE_VOID && reach_holds_address(writer->memory, object)) return NULL;
  if (target->kind == TYPE_VOID && object->size == int_type.size) target = &int_type;
  if (target->kind == TYPE_VOID || address == object->address + object->size) target = &byte_type;
  if ((target->kind == TYPE_OTHER && !type_holds_elements(target)) || !target->size) return NULL;
  struct type *element = writer_keep(writer, xmemdup(target, sizeof *target));
  element->is_const = false;
  uint64_t count = object->size / element->size;
  bool is_array = object->size % element->size == 0 &&
                  (address - object->address) % element->size == 0 &&
                  (count > 1 || type_is_byte(element)) && !type_holds_elements(element) &&
                  !has_lvalue(printer, object);
  /* Of a table of structs, only the row is wanted. */
  if (element->kind == TYPE_RECORD && address != object->address) is_array = false;
  if (type_is_byte(element) && count == 1 && !target->is_const) is_array = false;
  return is_array ? lvalue_add(printer, NULL, array_type(printer, element, count), object->address)
                  : lvalue_add(printer, NULL, element, address);
}

static struct lvalue *declare(struct printer *printer, const struct type *target, uint64_t address,
                              const char *wish) {
  struct writer *writer = printer->writer;
  const struct object *object = memory_object_at(writer->memory, address);
  struct lvalue *lvalue = add_variable(printer, target, object, address);
  if (!lvalue) return NULL;
  writer_reserve_type(writer, target->name);
  lvalue->text = writer_name(writer, object->name, wish, writer_last_word(writer, target->name));
  if (object->freed_by_library && !type_holds_elements(lvalue->type))
    declare_block(writer, lvalue);
  else if (lvalue->type->kind == TYPE_ARRAY)
    declare_array(writer, lvalue);
  else
    declare_single(writer, lvalue);
  if (target->kind == TYPE_RECORD || target->kind == TYPE_POINTER)
    leave_out_library_bytes(printer, lvalue);
  assign_changes(printer, lvalue, lvalue_bytes(lvalue));
  return lvalue;
}

static const char *expression_of_function(struct writer *writer, uint64_t address) {
  const struct symbol *symbol =
      symbolizer_function_at(writer->recording->symbolizer, &writer->memory->modules, address);
  if (!symbol) return writer_refuse(writer, REFUSAL_UNNAMED_FUNCTION, NULL);
  const char *name = symbol->function + strspn(symbol->function, "_");
  const char *intercepted = text_after(name, "interceptor_");
  name =
      intercepted ? text_or(text_after(intercepted, "trampoline_"), intercepted) : symbol->function;
  name = text_or(text_after(name, "(anonymous namespace)::"), name);
  return writer_text(writer, "%.*s", (int)strcspn(name, "("), name);
}

/* A text that is only read, and needs no variable; otherwise null. */
static const char *expression_of_constant(const struct printer *printer, const struct value *value,
                                          const char *wish) {
  struct writer *writer = printer->writer;
  const struct type *target = value->type->target;
  const struct object *object = value->object;
  size_t length = strnlen((const char *)object->bytes, object->size);
  bool is_padded = length < object->size && printer->largest_size <= length + 1 &&
                   length == writer->recording->request->candidate.bytes->size &&
                   bytes_are_input(writer, object->bytes, object->size);
  if (value->words[0] != object->address || !type_is_byte(target) || !target->is_const ||
      (length + 1 != object->size && !is_padded))
    return NULL;
  const char *text = literal_of_text(writer, object->bytes, length);
  draft_name_datum(writer->draft, text, text_or(wish, "text"));
  return strcmp(target->name, "char") == 0 ? text
                                           : writer_text(writer, "(%s)%s", value->type->name, text);
}

/* The next call may change where the path leads, so it gets a variable. */
static struct lvalue *declare_path(struct printer *printer, uint64_t address, const char *wish) {
  struct writer *writer = printer->writer;
  struct field_path path = path_to_address(writer, address);
  if (!path.code || !path.type->name) return NULL;
  const char *name = writer_name(writer, wish, writer_last_word(writer, path.code));
  draft_declare(
      writer->draft,
      writer_text(writer, "%s%s *%s", path.type->is_const ? "const " : "", path.type->name, name),
      name, path.code);
  return lvalue_add_target(printer, name, path.type, address);
}

/* A pointer into an object, which gets a variable if it has none yet. */
static const char *expression_of_address(struct printer *printer, const struct value *value,
                                         const char *wish) {
  uint64_t address = value->words[0];
  struct lvalue *lvalue = lvalue_at(printer, address);
  if (!lvalue && value->kind == VALUE_RESULT) lvalue = declare_path(printer, address, wish);
  const char *constant = lvalue ? NULL : expression_of_constant(printer, value, wish);
  if (constant) return constant;
  if (!lvalue && value->kind != VALUE_RESULT)
    lvalue = declare(printer, value->type->target, address, wish);
  return lvalue ? lvalue_pointer_into(printer, lvalue, value->type, address) : NULL;
}

const char *expression_of(struct printer *printer, struct value value, const char *wish) {
  struct writer *writer = printer->writer;
  const struct type *type = value.type;
  const uint8_t *bytes = (const uint8_t *)value.words;
  const char *text = NULL;
  switch (value.kind) {
  case VALUE_UNTYPED:
    return NULL;
  case VALUE_NUMBER:
  case VALUE_ENUMERATOR:
    return literal_of_number(writer, value);
  case VALUE_STRUCT:
    if (type->kind == TYPE_VIEW) return expression_of_container(writer, type, bytes);
    return type->kind == TYPE_RECORD ? expression_of_record(printer, type, bytes, wish) : NULL;
  case VALUE_NULL:
    return "NULL";
  case VALUE_STREAM:
    return value.name;
  case VALUE_CALLBACK:
    return expression_of_function(writer, value.words[0]);
  case VALUE_SENTINEL:
    if (type->name) text = writer_text(writer, "(%s)%" PRId64, type->name, (int64_t)value.words[0]);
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
              : writer_refuse(writer, REFUSAL_POINTER_TARGET, text_or(type->name, "pointer"));
}
