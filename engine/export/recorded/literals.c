#include "engine/export/recorded/literals.h"

#include "support/c_string.h"
#include "support/tuning.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_DIGITS = 17, LARGEST_NEGATED = 128 };

static const char *literal_of_floating(struct writer *writer, struct value value) {
  double number = 0;
  memcpy(&number, value.words, sizeof number);
  bool is_float = value.type->size == sizeof(float);
  if (!isfinite(number)) {
    writer_include(writer, "math.h");
    const char *text = isnan(number) ? "(HUGE_VAL - HUGE_VAL)"
                       : number < 0  ? "-HUGE_VAL"
                                     : "HUGE_VAL";
    return is_float ? writer_text(writer, "(float)%s", text) : text;
  }
  const char *text = NULL;
  for (int digits = 6; digits <= MAX_DIGITS; digits++) {
    text = writer_text(writer, "%.*g", digits, number);
    if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == number) break;
  }
  return writer_text(writer, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", is_float ? "f" : "");
}

const char *literal_of_character(struct writer *writer, uint64_t number) {
  static const char raw[] = "\n\r\t'\\", escaped[] = "nrt'\\";
  const char *special = number < INT8_MAX ? strchr(raw, (int)number) : NULL;
  if (special) return writer_text(writer, "'\\%c'", number ? escaped[special - raw] : '0');
  return number >= ' ' && number <= '~' ? writer_text(writer, "'%c'", (int)number) : NULL;
}

static const char *name_of_limit(struct writer *writer, const struct type *type, uint64_t number) {
  static const struct {
    const char *name;
    uint64_t size;
    bool is_signed;
    int64_t value;
  } limits[] = {{"INT_MAX", 4, true, INT32_MAX},
                {"INT_MIN", 4, true, INT32_MIN},
                {"UINT_MAX", 4, false, UINT32_MAX},
                {"LONG_MAX", 8, true, INT64_MAX},
                {"LONG_MIN", 8, true, INT64_MIN}};
  for (size_t i = 0; i < COUNT_OF(limits); i++) {
    if (limits[i].size != type->size || limits[i].is_signed != type->is_signed ||
        limits[i].value != (int64_t)number)
      continue;
    writer_include(writer, "limits.h");
    return limits[i].name;
  }
  return NULL;
}

static const char *literal_of_integer(struct writer *writer, const struct type *type,
                                      uint64_t number) {
  const char *limit = name_of_limit(writer, type, number);
  if (limit) return limit;
  if (type->is_signed) return writer_text(writer, "%" PRId64, (int64_t)number);
  if (number && -number <= LARGEST_NEGATED && type->name)
    return writer_text(writer, "(%s)%" PRId64, type->name, (int64_t)number);
  return writer_text(writer, "%" PRIu64 "%s", number, number > INT32_MAX ? "u" : "");
}

const char *literal_of_number(struct writer *writer, struct value value) {
  const struct type *type = value.type;
  uint64_t number = value.words[0];
  if (value.name) return value.name;
  if (type->kind == TYPE_FLOATING) return literal_of_floating(writer, value);
  if (type->kind == TYPE_BOOL && writer->draft->is_cxx) return number & 1 ? "true" : "false";
  if (type_is_byte(type) && type->name && strcmp(type->name, "char") == 0)
    return literal_of_character(writer, number)
               ?: writer_text(writer, "'\\x%02x'", (uint8_t)number);
  const char *text = literal_of_integer(writer, type, number);
  if (type->kind != TYPE_ENUM || !type->name) return text;
  return writer_text(writer, writer->draft->is_cxx ? "static_cast<%s>(%s)" : "(%s)%s", type->name,
                     text);
}

const char *literal_of_text(struct writer *writer, const void *bytes, size_t size) {
  return writer_keep(writer, c_string_of(bytes, size));
}

struct value number_in_memory(const struct type *type, const uint8_t *bytes) {
  uint64_t word = 0;
  memcpy(&word, bytes, type->size < sizeof word ? type->size : sizeof word);
  if (type->kind == TYPE_FLOATING && type->size == sizeof(float)) {
    float narrow = 0;
    memcpy(&narrow, bytes, sizeof narrow);
    memcpy(&word, &(double){narrow}, sizeof word);
  }
  return value_of_number(type, word);
}

const char *literal_of_list(struct writer *writer, const struct type *element, const uint8_t *bytes,
                            size_t size) {
  struct bytes text = bytes_copy("{", 1);
  for (size_t at = 0; at + element->size <= size; at += element->size) {
    if (at) bytes_printf(&text, ", ");
    if (type_is_byte(element) && !element->is_signed)
      bytes_printf(&text, "0x%02x", bytes[at]);
    else
      bytes_printf(&text, "%s", literal_of_number(writer, number_in_memory(element, bytes + at)));
  }
  bytes_append(&text, "}", 1);
  return writer_keep(writer, text.data);
}

const char *text_in_memory(const struct memory *memory, uint64_t address) {
  const struct object *object = memory_object_at(memory, address);
  if (!object) return NULL;
  uint64_t offset = address - object->address;
  return memchr(object->bytes + offset, 0, object->size - offset)
             ? (const char *)object->bytes + offset
             : NULL;
}

bool bytes_are_input(const struct writer *writer, const void *bytes, size_t size) {
  const struct bytes *input = writer->recording->request->candidate.bytes;
  if (!bytes || size < input->size || memcmp(bytes, bytes_text(input), input->size) != 0)
    return false;
  while (size > input->size && !((const uint8_t *)bytes)[size - 1])
    size--;
  return size == input->size;
}

const char *parameter_name(const struct call *call, size_t index) {
  const members_t *parameters = &call->function->parameters;
  index += call->function->kind == FUNCTION_CONSTRUCTOR;
  return index < parameters->count ? parameters->items[index].name : NULL;
}

/* The size of the text, if what follows it in its object cannot matter; otherwise SIZE_MAX. */
static size_t whole_text_size(const struct writer *writer, const struct call *call, size_t index) {
  const struct value *value = &call->arguments.items[index];
  const struct value *next = index + 1 < call->arguments.count ? value + 1 : NULL;
  const struct object *object = value->object;
  VEC_EACH (other, &call->arguments)
    if (other->object == object && other->words[0] != value->words[0]) return SIZE_MAX;
  if (value->words[0] != object->address) return SIZE_MAX;
  bool has_size = next && next->kind == VALUE_NUMBER && next->type->kind == TYPE_INTEGER;
  const char *text = text_in_memory(writer->memory, object->address);
  if (text && (strlen(text) + 1 == object->size ||
               ((object->storage == STORAGE_STACK || bytes_are_input(writer, text, object->size)) &&
                value->type->target->is_signed && (!has_size || next->words[0] <= strlen(text)))))
    return strlen(text);
  /* A literal's terminator would hide a read past the end. */
  if (writer->recording->request->faults) return SIZE_MAX;
  if (has_size && next->words[0] == writer->recording->request->candidate.bytes->size &&
      bytes_are_input(writer, object->bytes, object->size))
    return next->words[0];
  return !object->bytes[object->size - 1] ? object->size - 1 : object->size;
}

const char *literal_of_text_argument(struct writer *writer, const struct call *call, size_t index) {
  const struct value *value = &call->arguments.items[index];
  const struct type *type = value->type;
  if (!type || type->kind != TYPE_POINTER || !value->object || value->kind == VALUE_RESULT)
    return NULL;
  const char *name = parameter_name(call, index);
  const struct object *object = value->object;
  const struct target_candidate *candidate = &writer->recording->request->candidate;
  bool is_changed_text = candidate->target->input->format.is_terminated &&
                         object->storage != STORAGE_STACK && value->words[0] == object->address &&
                         bytes_are_input(writer, object->bytes, object->size);
  bool is_variadic = type->target->kind == TYPE_VOID && !type->target->is_const && !name &&
                     (is_changed_text || (object->storage == STORAGE_GLOBAL && *object->bytes)) &&
                     text_in_memory(writer->memory, value->words[0]);
  if (!is_variadic && !(type_is_byte(type->target) && type->target->is_const)) return NULL;
  size_t size = is_variadic && is_changed_text ? candidate->bytes->size
                                               : whole_text_size(writer, call, index);
  if (size == SIZE_MAX) return NULL;
  const char *text = literal_of_text(writer, value->object->bytes, size);
  writer->has_input |= bytes_are_input(writer, value->object->bytes, size);
  draft_name_datum(writer->draft, text, name ? name : "text");
  if (strlen(text) > EXPORT_MAX_INLINE_TEXT) {
    const char *variable = writer_name(writer, name, "text");
    draft_declare(writer->draft, writer_declarator(writer, "const char *", variable), variable,
                  text);
    text = variable;
  }
  return is_variadic || strcmp(type->target->name, "char") == 0
             ? text
             : writer_text(writer, "(%s)%s", type->name, text);
}
