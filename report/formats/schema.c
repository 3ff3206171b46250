/* Walks values by their shapes. What is read is trusted in nothing: each member's type and range is
 * checked before it is stored. */
#include "report/formats/schema.h"

#include "report/formats/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef VEC(char) list_t; /* every VEC is laid out like this one */

static list_t list_at(const void *value) {
  list_t list;
  memcpy(&list, value, sizeof list);
  return list;
}

static json_t *spell(const char *text, size_t size, enum spelling spelling) {
  struct bytes spelled = {0};
  const char *slash = NULL;
  while (spelling == SPELL_EXACT && (slash = memchr(text, '\\', size))) {
    text_append_printable(&spelled, text, slash - text);
    bytes_printf(&spelled, "\\x5c");
    size -= slash + 1 - text;
    text = slash + 1;
  }
  text_append_printable(&spelled, text, size);
  json_t *string = json_string(bytes_text(&spelled));
  bytes_free(&spelled);
  return string;
}

static struct bytes unspell(const char *text) {
  struct bytes raw = bytes_copy("", 0);
  for (; *text; text++) {
    char byte = *text;
    if (text_after(text, "\\x") && isxdigit((uint8_t)text[2]) && isxdigit((uint8_t)text[3])) {
      byte = (char)strtol((char[]){text[2], text[3], 0}, NULL, 16);
      text += 3;
    }
    bytes_append(&raw, &byte, 1);
  }
  return raw;
}

/* Jansson's integers are signed, so the upper half of our range goes in strings. */
static json_t *number_to_json(size_t size, const void *value) {
  uint64_t number = 0;
  memcpy(&number, value, size);
  return number <= INT64_MAX ? json_integer((json_int_t)number) : json_sprintf("%" PRIu64, number);
}

static bool number_from_json(size_t size, const json_t *json, void *value) {
  uint64_t number = json_is_string(json) ? strtoull(json_string_value(json), NULL, 10)
                                         : (uint64_t)json_integer_value(json);
  memcpy(value, &number, size);
  if (size < sizeof number && number > UINT32_MAX) return false;
  return number > INT64_MAX ? json_is_string(json) : json_is_integer(json);
}

static json_t *fields_to_json(const struct shape *shape, const char *value,
                              enum spelling spelling) {
  json_t *json = shape->kind == SHAPE_TUPLE ? json_array() : json_object();
  for (const struct field *field = shape->fields; field->name; field++) {
    json_t *member = schema_to_json(field->shape, value + field->offset, spelling);
    if (shape->kind == SHAPE_TUPLE)
      json_array_append_new(json, member);
    else
      json_object_set_new(json, field->name, member);
  }
  return json;
}

static json_t *list_to_json(const struct shape *item, list_t list, enum spelling spelling) {
  json_t *json = json_array();
  for (size_t i = 0; i < list.count; i++)
    json_array_append_new(json, schema_to_json(item, list.items + i * item->size, spelling));
  return json;
}

json_t *schema_to_json(const struct shape *shape, const void *value, enum spelling spelling) {
  switch (shape->kind) {
  case SHAPE_TEXT: {
    const char *text = *(char *const *)value;
    return text ? spell(text, strlen(text), spelling) : json_null();
  }
  case SHAPE_CHARS:
    return spell(value, strnlen(value, shape->size), spelling);
  case SHAPE_BYTES:
    return spell(bytes_text(value), ((const struct bytes *)value)->size, spelling);
  case SHAPE_NUMBER:
    return number_to_json(shape->size, value);
  case SHAPE_REAL: {
    double real = *(const double *)value;
    return json_real(isfinite(real) ? round(real * 1e3) / 1e3 : 0);
  }
  case SHAPE_BOOL:
    return json_boolean(*(const bool *)value);
  case SHAPE_ENUM:
    return json_string(shape->names[*(const unsigned *)value]);
  case SHAPE_LIST:
    return list_to_json(shape->item, list_at(value), spelling);
  default:
    return fields_to_json(shape, value, spelling);
  }
}

static bool string_from_json(const struct shape *shape, const char *text, void *value) {
  if (shape->kind == SHAPE_ENUM) {
    unsigned index = 0;
    while (shape->names[index] && strcmp(shape->names[index], text) != 0)
      index++;
    *(unsigned *)value = index;
    return shape->names[index];
  }
  struct bytes raw = unspell(text);
  if (shape->kind == SHAPE_BYTES) {
    *(struct bytes *)value = raw;
  } else if (shape->kind == SHAPE_TEXT) {
    *(char **)value = (char *)raw.data;
  } else {
    snprintf(value, shape->size, "%s", bytes_text(&raw));
    bytes_free(&raw);
  }
  return true;
}

static const char *fields_from_json(const struct shape *shape, const json_t *json, char *value) {
  for (const struct field *field = shape->fields; field->name; field++) {
    const json_t *member = shape->kind == SHAPE_TUPLE ? json_array_get(json, field - shape->fields)
                                                      : json_object_get(json, field->name);
    const char *wrong = schema_from_json(field->shape, member, value + field->offset);
    if (wrong) return text_or(wrong, field->name);
  }
  return NULL;
}

static const char *list_from_json(const struct shape *item, const json_t *json, void *value) {
  size_t count = json_array_size(json);
  list_t list = {xcalloc(count + 1, item->size), count, count + 1};
  memcpy(value, &list, sizeof list);
  const char *wrong = json_is_array(json) ? NULL : "";
  for (size_t i = 0; i < count && !wrong; i++)
    wrong = schema_from_json(item, json_array_get(json, i), list.items + i * item->size);
  return wrong;
}

/* A wrong value answers "", and the field that holds it puts its name in. */
const char *schema_from_json(const struct shape *shape, const json_t *json, void *value) {
  switch (shape->kind) {
  case SHAPE_NUMBER:
    return number_from_json(shape->size, json, value) ? NULL : "";
  case SHAPE_REAL:
    *(double *)value = json_number_value(json);
    return json_is_number(json) ? NULL : "";
  case SHAPE_BOOL:
    *(bool *)value = json_is_true(json);
    return json_is_boolean(json) ? NULL : "";
  case SHAPE_LIST:
    return list_from_json(shape->item, json, value);
  case SHAPE_OBJECT:
  case SHAPE_TUPLE:
    return fields_from_json(shape, json, value);
  default:
    if (shape->kind == SHAPE_TEXT && json_is_null(json)) return NULL;
    return json_is_string(json) && string_from_json(shape, json_string_value(json), value) ? NULL
                                                                                           : "";
  }
}

void schema_copy(const struct shape *shape, const void *value, void *copy) {
  json_t *json = schema_to_json(shape, value, SPELL_EXACT);
  schema_from_json(shape, json, copy);
  json_decref(json);
}

void schema_add(const struct shape *shape, const void *value, void *sum) {
  if (shape == &u64_shape) *(uint64_t *)sum += *(const uint64_t *)value;
  if (shape == &real_shape) *(double *)sum += *(const double *)value;
  for (const struct field *field = shape->fields; field && field->name; field++)
    schema_add(field->shape, (const char *)value + field->offset, (char *)sum + field->offset);
}

void schema_free(const struct shape *shape, void *value) {
  if (shape->kind == SHAPE_TEXT) free(*(char **)value);
  if (shape->kind == SHAPE_BYTES) bytes_free(value);
  if (shape->kind == SHAPE_LIST) {
    list_t list = list_at(value);
    for (size_t i = 0; i < list.count; i++)
      schema_free(shape->item, list.items + i * shape->item->size);
    free(list.items);
  }
  for (const struct field *field = shape->fields; field && field->name; field++)
    schema_free(field->shape, (char *)value + field->offset);
  memset(value, 0, shape->size);
}
