/* Spells what the original test passed to the library. An object of the test's own becomes a
 * variable when a pointer first leads to it, and takes its type from that pointer. */
#include "engine/export/writer.h"

#include "engine/export/spell.h"
#include "report/formats/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_LOCAL_BYTES = 1 << 16, BYTES_ON_A_LINE = 12, MAX_DIGITS = 17 };

static const struct type byte_type = {TYPE_INTEGER, "unsigned char", .size = 1};

static bool is_cxx(const struct writer *writer) { return writer->subject.source->is_cxx; }

static const char *value_of_floating(struct writer *writer, uint64_t bits) {
  double number = 0;
  memcpy(&number, &bits, sizeof number);
  if (isnan(number)) return "(HUGE_VAL - HUGE_VAL)";
  if (isinf(number)) return number < 0 ? "-HUGE_VAL" : "HUGE_VAL";
  const char *text = writer_text(writer, "%.15g", number);
  if (strtod(text, NULL) != number) text = writer_text(writer, "%.*g", MAX_DIGITS, number);
  return strpbrk(text, ".e") ? text : writer_text(writer, "%s.0", text);
}

const char *value_of_number(struct writer *writer, const struct type *type, uint64_t value) {
  if (type->kind == TYPE_FLOATING) return value_of_floating(writer, value);
  if (type->kind == TYPE_BOOL && is_cxx(writer)) return value & 1 ? "true" : "false";
  unsigned unused = type->size && type->size < sizeof value ? 64 - 8 * type->size : 0;
  value <<= unused;
  value = type->is_signed ? (uint64_t)((int64_t)value >> unused) : value >> unused;
  if (type->kind == TYPE_ENUM)
    VEC_EACH (enumerator, type->members)
      if (enumerator->offset == value) return enumerator->name;
  const char *text =
      !type->is_signed ? writer_text(writer, "%" PRIu64 "%s", value, value > INT32_MAX ? "u" : "")
      : (int64_t)value == INT64_MIN ? "(-9223372036854775807 - 1)"
                                    : writer_text(writer, "%" PRId64, (int64_t)value);
  return type->kind == TYPE_ENUM && type->name ? writer_text(writer, "(%s)%s", type->name, text)
                                               : text;
}

const char *value_of_string(struct writer *writer, const uint8_t *bytes, size_t size) {
  return writer_keep(writer, spell_string(bytes, size));
}

/* Unlike a string, a list can fill an array to its last byte in C++. */
static const char *value_of_list(struct writer *writer, const uint8_t *bytes, size_t size,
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
  return writer_keep(writer, text.data);
}

/* The bytes that a string, view or vector holds; null if they are not known. */
static const uint8_t *held_bytes(const struct writer *writer, const struct type *type,
                                 const uint8_t *bytes, size_t *size) {
  uint64_t words[2];
  memcpy(words, bytes, sizeof words);
  uint64_t start = words[type->kind == TYPE_VIEW];
  *size = type->kind == TYPE_VECTOR ? words[1] - start : words[type->kind == TYPE_STRING];
  return *size ? story_bytes(writer->subject.story, start, *size) : bytes;
}

const char *value_of_holder(struct writer *writer, const struct type *type, const uint8_t *bytes) {
  size_t size = 0;
  const uint8_t *held = held_bytes(writer, type, bytes, &size);
  if (!held) return NULL;
  if (type->kind == TYPE_VECTOR)
    return writer_text(writer, "%s%s", type->name,
                       value_of_list(writer, held, size, !strstr(type->name, "unsigned")));
  const char *text = value_of_string(writer, held, size);
  return memchr(held, 0, size) ? writer_text(writer, "%s(%s, %zu)", type->name, text, size) : text;
}

static void assign_leaf(struct writer *writer, const struct leaf *leaf, const uint8_t *bytes,
                        const uint8_t *old) {
  const struct type *type = leaf->type;
  const uint8_t *own = bytes + leaf->offset;
  const char *value = NULL;
  if (type_is_bytes(type)) {
    size_t size = changed_size(own, old + leaf->offset, type->size);
    if (size)
      writer_line(writer, DEPTH_CALLS, "memcpy(%s, %s, %zu);", leaf->lvalue,
                  value_of_string(writer, own, size), size);
  } else if (type_holds_bytes(type)) {
    value = value_of_holder(writer, type, own);
  } else if (type->kind == TYPE_POINTER) {
    value = value_of_pointer(writer, type, leaf_value(leaf, bytes), NULL);
  } else {
    value = value_of_number(writer, type, leaf_value(leaf, bytes));
  }
  if (value) writer_line(writer, DEPTH_CALLS, "%s = %s;", leaf->lvalue, value);
}

static void assign_changes(struct writer *writer, struct place *place, const uint8_t *bytes) {
  if (memcmp(bytes, place->held, place->type->size) == 0) return;
  place_pointer(writer, place);
  leaves_t leaves = place_leaves(writer, place);
  VEC_EACH (leaf, &leaves)
    if (leaf_differs(leaf, bytes, place->held) && !leaf_is_unset(leaf, bytes))
      assign_leaf(writer, leaf, bytes, place->held);
  VEC_FREE(&leaves);
  memcpy(place->held, bytes, place->type->size);
}

static const char *zero_of(const struct writer *writer, const struct type *type) {
  if (is_cxx(writer)) return "{}";
  return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD ? "{0}" : "0";
}

const char *value_of_record(struct writer *writer, const struct type *type, const uint8_t *bytes,
                            const char *wish) {
  struct place place = {writer_name(writer, wish), type, .is_named = true,
                        .held = writer_keep(writer, xcalloc(type->size, 1))};
  writer_line(writer, DEPTH_CALLS, "%s = %s;", writer_declarator(writer, type, place.lvalue),
              zero_of(writer, type));
  assign_changes(writer, &place, bytes);
  return place.lvalue;
}

static bool is_input(const struct writer *writer, const uint8_t *bytes, size_t size) {
  const struct bytes *input = writer->subject.input;
  return bytes && size >= input->size && (input->size || size <= 1) &&
         memcmp(bytes, bytes_text(input), input->size) == 0;
}

static bool holds_input(const struct writer *writer, const struct type *type,
                        const uint8_t *bytes) {
  size_t size = type->size;
  if (type_holds_bytes(type)) bytes = held_bytes(writer, type, bytes, &size);
  return (type_holds_bytes(type) || type_is_bytes(type)) && is_input(writer, bytes, size);
}

static void declare_array(struct writer *writer, struct place *place) {
  const struct type *type = place->type, *element = type->target;
  const uint8_t *bytes = place_bytes(place);
  const char *count = writer_text(writer, "%" PRIu64, type->size / element->size);
  const char *value = zero_of(writer, type);
  if (type_is_bytes(type)) {
    size_t size = changed_size(bytes, place->held, type->size);
    const struct bytes *input = writer->subject.input;
    if (size < input->size && is_input(writer, bytes, type->size)) size = input->size;
    if (size + 1 >= type->size) count = "";
    value = size < type->size ? value_of_string(writer, bytes, size)
                              : value_of_list(writer, bytes, size, element->is_signed);
    place_catch_up(place);
  }
  writer_line(writer, DEPTH_CALLS, "%s%s[%s] = %s;", type->size > MAX_LOCAL_BYTES ? "static " : "",
              writer_declarator(writer, element, place->lvalue), count, value);
}

/* The library is going to free it. */
static void declare_block(struct writer *writer, struct place *place) {
  bool is_array = place->type->kind == TYPE_ARRAY;
  const struct type *element = is_array ? place->type->target : place->type;
  const char *name = place->lvalue, *pointer = writer_declarator(writer, element, "*");
  writer_line(writer, DEPTH_CALLS, "%s%s = (%s)calloc(%" PRIu64 ", sizeof *%s);", pointer, name,
              pointer, place->type->size / element->size, name);
  if (!is_array) place->lvalue = writer_text(writer, "*%s", name);
}

static void declare_single(struct writer *writer, struct place *place) {
  const struct type *type = place->type;
  const uint8_t *bytes = place_bytes(place);
  struct leaf leaf = {.type = type};
  const char *value = type_holds_bytes(type) ? value_of_holder(writer, type, bytes)
                      : type_is_number(type) && !leaf_is_unset(&leaf, bytes)
                          ? value_of_number(writer, type, leaf_value(&leaf, bytes))
                          : NULL;
  if (value) place_catch_up(place);
  writer_line(writer, DEPTH_CALLS, "%s = %s;", writer_declarator(writer, type, place->lvalue),
              value ? value : zero_of(writer, type));
}

static bool has_place(const struct writer *writer, const struct object *object) {
  VEC_EACH (place, &writer->places)
    if ((*place)->object == object) return true;
  return false;
}

/* Such an object cannot be written out as bytes, since addresses change. */
static bool holds_address(const struct writer *writer, const struct object *object) {
  uint64_t word = 0;
  for (size_t at = 0; at + sizeof word <= object->size; at += sizeof word) {
    memcpy(&word, object->bytes + at, sizeof word);
    if (story_object_at(writer->subject.story, word)) return true;
  }
  return false;
}

/* The whole object, if it can be an array of the type; otherwise one value at the address. */
static struct place *declare(struct writer *writer, const struct type *target, uint64_t address,
                             const char *wish) {
  const struct object *object = story_object_at(writer->subject.story, address);
  bool is_empty = address == object->address + object->size;
  struct type *element =
      writer_keep(writer, xmemdup(target->kind == TYPE_VOID || is_empty ? &byte_type : target,
                                  sizeof *element));
  element->is_const = false;
  if (element->kind == TYPE_OTHER || !element->size) return NULL;
  if (target->kind == TYPE_VOID && holds_address(writer, object)) return NULL;
  const struct type *type = element;
  uint64_t count = object->size / element->size;
  if (object->size % element->size == 0 && (address - object->address) % element->size == 0 &&
      (count > 1 || type_is_byte(element)) && !type_holds_bytes(element) &&
      !has_place(writer, object)) {
    type = array_type(writer, element, count);
    address = object->address;
  }
  struct place *place = place_add(writer, NULL, type, address);
  if (!place) return NULL;
  if (*object->name && !strpbrk(object->name, ".<")) wish = object->name;
  place->lvalue =
      writer_name(writer, holds_input(writer, type, place_bytes(place)) ? "input" : wish);
  place->is_named = true;
  if (object->freed_by_library && !type_holds_bytes(type))
    declare_block(writer, place);
  else if (type->kind == TYPE_ARRAY)
    declare_array(writer, place);
  else
    declare_single(writer, place);
  assign_changes(writer, place, place_bytes(place));
  return place;
}

static const char *value_of_function(struct writer *writer, uint64_t address) {
  const struct symbol *symbol = writer_symbol(writer, address);
  if (!symbol) return writer_refuse(writer, "the test passes a function that has no name");
  const char *name = symbol->function + strspn(symbol->function, "_");
  const char *intercepted = text_after(name, "interceptor_");
  name =
      intercepted ? text_or(text_after(intercepted, "trampoline_"), intercepted) : symbol->function;
  name = text_or(text_after(name, "(anonymous namespace)::"), name);
  return writer_text(writer, "%.*s", (int)strcspn(name, "("), name);
}

/* A constant string, which needs no variable; otherwise null. */
static const char *value_of_constant(struct writer *writer, const struct type *type,
                                     const struct object *object) {
  const struct type *target = type->target;
  if (object->storage != TRACED_GLOBAL || !type_is_byte(target) || !target->is_const ||
      strnlen((const char *)object->bytes, object->size) + 1 != object->size)
    return NULL;
  const char *text = value_of_string(writer, object->bytes, object->size - 1);
  return strcmp(target->name, "char") == 0 ? text : writer_text(writer, "(%s)%s", type->name, text);
}

const char *value_of_pointer(struct writer *writer, const struct type *type, uint64_t address,
                             const char *wish) {
  const struct story *story = writer->subject.story;
  if (!address) return "NULL";
  if (address + UINT16_MAX <= 2 * UINT16_MAX && type->name)
    return writer_text(writer, "(%s)%" PRId64, type->name, (int64_t)address);
  VEC_EACH (stream, &story->streams)
    if (stream->address == address) return stream->name;
  if (type->target->kind == TYPE_FUNCTION) return value_of_function(writer, address);
  const struct object *object = story_object_at(story, address);
  struct place *place = object ? place_at(writer, address) : NULL;
  if (object && !place && (!object->made_by_library || object->storage == TRACED_GLOBAL)) {
    const char *constant =
        address == object->address ? value_of_constant(writer, type, object) : NULL;
    if (constant) return constant;
    place = declare(writer, type->target, address, wish);
  }
  return place ? place_pointer_into(writer, place, type, address)
               : writer_refuse(writer, "the test passes a %s that cannot be written out",
                               text_or(type->name, "pointer"));
}

/* In C++ the block may have come from new, or belong to a container. */
void values_free_dead(struct writer *writer) {
  struct table freed = {0};
  for (size_t i = writer->places.count; !is_cxx(writer) && i-- > 0;) {
    struct place *place = writer->places.items[i];
    const struct object *object = place->object;
    if (!object->bytes && object->made_by_library && !object->freed_by_library &&
        object->storage == TRACED_ON_HEAP && place->address == object->address &&
        table_add(&freed, object->address))
      writer_line(writer, DEPTH_CALLS, "free(%s);", place_pointer(writer, place));
  }
  table_free(&freed);
}

void values_catch_up(struct writer *writer) {
  values_free_dead(writer);
  /* The places that are added meanwhile are up to date. */
  for (size_t i = 0, count = writer->places.count; i < count; i++) {
    struct place *place = writer->places.items[i];
    if (place_bytes(place) && place->object->needed)
      assign_changes(writer, place, place_bytes(place));
  }
}
