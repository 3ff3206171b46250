/* A stored file may be damaged, so the type and range of each value are checked as it is read. */
#include "report/formats/schema_json.h"

#include "report/formats/json.h"
#include "report/formats/output_file.h"
#include "report/formats/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FORMAT = 1 };

static json_t *escape(const char *text, size_t size, enum escaping escaping) {
  struct bytes escaped = {0};
  const char *slash = NULL;
  while (escaping == ESCAPE_EXACT && (slash = memchr(text, '\\', size))) {
    text_append_printable(&escaped, text, slash - text);
    bytes_printf(&escaped, "\\x5c");
    size -= slash + 1 - text;
    text = slash + 1;
  }
  text_append_printable(&escaped, text, size);
  json_t *string = json_string(bytes_text(&escaped));
  bytes_free(&escaped);
  return string;
}

static struct bytes unescape(const char *text) {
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

static json_t *fields_to_json(const struct schema *schema, const char *value,
                              enum escaping escaping) {
  json_t *json = schema->kind == SCHEMA_TUPLE ? json_array() : json_object();
  for (const struct schema_field *field = schema->fields; field->name; field++) {
    json_t *member = schema_to_json(field->schema, value + field->offset, escaping);
    if (schema->kind == SCHEMA_OBJECT)
      json_object_set_new(json, field->name, member);
    else if (!field->is_optional || field[1].name || !json_is_false(member))
      json_array_append_new(json, member); /* a last flag that is off would only take room */
  }
  return json;
}

static json_t *list_to_json(const struct schema *item, schema_list_t list, enum escaping escaping) {
  json_t *json = json_array();
  for (size_t i = 0; i < list.count; i++)
    json_array_append_new(json, schema_to_json(item, list.items + i * item->size, escaping));
  return json;
}

json_t *schema_to_json(const struct schema *schema, const void *value, enum escaping escaping) {
  switch (schema->kind) {
  case SCHEMA_TEXT: {
    const char *text = *(char *const *)value;
    return text ? escape(text, strlen(text), escaping) : json_null();
  }
  case SCHEMA_CHARS:
    return escape(value, strnlen(value, schema->size), escaping);
  case SCHEMA_BYTES:
    return escape(bytes_text(value), ((const struct bytes *)value)->size, escaping);
  case SCHEMA_NUMBER:
    return number_to_json(schema->size, value);
  case SCHEMA_REAL: {
    double real = *(const double *)value;
    return json_real(isfinite(real) ? round(real * 1e3) / 1e3 : 0);
  }
  case SCHEMA_BOOL:
    return json_boolean(*(const bool *)value);
  case SCHEMA_ENUM:
    return json_string(schema->names[*(const unsigned *)value]);
  case SCHEMA_LIST:
    return list_to_json(schema->item, schema_list_at(value), escaping);
  default:
    return fields_to_json(schema, value, escaping);
  }
}

static bool string_from_json(const struct schema *schema, const char *text, void *value) {
  if (schema->kind == SCHEMA_ENUM) {
    unsigned index = 0;
    while (schema->names[index] && strcmp(schema->names[index], text) != 0)
      index++;
    *(unsigned *)value = index;
    return schema->names[index];
  }
  struct bytes raw = unescape(text);
  if (schema->kind == SCHEMA_BYTES) {
    *(struct bytes *)value = raw;
  } else if (schema->kind == SCHEMA_TEXT) {
    *(char **)value = (char *)raw.data;
  } else {
    snprintf(value, schema->size, "%s", bytes_text(&raw));
    bytes_free(&raw);
  }
  return true;
}

static const char *fields_from_json(const struct schema *schema, const json_t *json, char *value) {
  for (const struct schema_field *field = schema->fields; field->name; field++) {
    const json_t *member = schema->kind == SCHEMA_TUPLE
                               ? json_array_get(json, field - schema->fields)
                               : json_object_get(json, field->name);
    if (!member && field->is_optional) continue;
    const char *wrong = schema_from_json(field->schema, member, value + field->offset);
    if (wrong) return text_or(wrong, field->name);
  }
  return NULL;
}

static const char *list_from_json(const struct schema *item, const json_t *json, void *value) {
  size_t count = json_array_size(json);
  schema_list_t list = {xcalloc(count + 1, item->size), count, count + 1};
  memcpy(value, &list, sizeof list);
  const char *wrong = json_is_array(json) ? NULL : "";
  for (size_t i = 0; i < count && !wrong; i++)
    wrong = schema_from_json(item, json_array_get(json, i), list.items + i * item->size);
  return wrong;
}

/* A value does not know its own name, so it reports an error as "". fields_from_json then replaces
 * that by the name of the innermost field. */
const char *schema_from_json(const struct schema *schema, const json_t *json, void *value) {
  switch (schema->kind) {
  case SCHEMA_NUMBER:
    return number_from_json(schema->size, json, value) ? NULL : "";
  case SCHEMA_REAL:
    *(double *)value = json_number_value(json);
    return json_is_number(json) ? NULL : "";
  case SCHEMA_BOOL:
    *(bool *)value = json_is_true(json);
    return json_is_boolean(json) ? NULL : "";
  case SCHEMA_LIST:
    return list_from_json(schema->item, json, value);
  case SCHEMA_OBJECT:
  case SCHEMA_TUPLE:
    return fields_from_json(schema, json, value);
  default:
    if (schema->kind == SCHEMA_TEXT && json_is_null(json)) return NULL;
    return json_is_string(json) && string_from_json(schema, json_string_value(json), value) ? NULL
                                                                                            : "";
  }
}

void schema_append_versioned(struct bytes *sink, const struct schema *schema, const void *value) {
  json_t *json = OBJECT_OF({"format", json_integer(FORMAT)});
  json_object_update_new(json, schema_to_json(schema, value, ESCAPE_EXACT));
  output_append_json(sink, json, JSON_COMPACT);
}

char *schema_parse_versioned(const char *text, size_t size, const struct schema *schema,
                             void *value) {
  json_error_t syntax;
  json_t *json = json_loadb(text, size, 0, &syntax);
  if (!json) return xformat("is damaged (%s)", syntax.text);
  json_int_t format = json_integer_value(json_object_get(json, "format"));
  const char *wrong = format == FORMAT ? schema_from_json(schema, json, value) : "format";
  json_decref(json);
  if (format > FORMAT)
    return xformat("has format %lld, from a symtest newer than " SYMTEST_VERSION,
                   (long long)format);
  return wrong ? xformat("is damaged (its \"%s\" is missing or wrong)", wrong) : NULL;
}
