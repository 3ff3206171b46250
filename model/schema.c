#include "model/schema.h"

#include <string.h>

schema_list_t schema_list_at(const void *value) {
  schema_list_t list;
  memcpy(&list, value, sizeof list);
  return list;
}

static void copy_list(const struct schema *item, schema_list_t from, void *copy) {
  schema_list_t to = {xcalloc(from.count + 1, item->size), from.count, from.count + 1};
  for (size_t i = 0; i < from.count; i++)
    schema_copy(item, from.items + i * item->size, to.items + i * item->size);
  memcpy(copy, &to, sizeof to);
}

void schema_copy(const struct schema *schema, const void *value, void *copy) {
  switch (schema->kind) {
  case SCHEMA_TEXT: {
    const char *text = *(char *const *)value;
    *(char **)copy = text ? xstrdup(text) : NULL;
    break;
  }
  case SCHEMA_BYTES:
    *(struct bytes *)copy = bytes_copy(bytes_text(value), ((const struct bytes *)value)->size);
    break;
  case SCHEMA_LIST:
    copy_list(schema->item, schema_list_at(value), copy);
    break;
  case SCHEMA_OBJECT:
  case SCHEMA_TUPLE:
    for (const struct schema_field *field = schema->fields; field->name; field++)
      schema_copy(field->schema, (const char *)value + field->offset, (char *)copy + field->offset);
    break;
  default:
    memcpy(copy, value, schema->size);
  }
}

void schema_add(const struct schema *schema, const void *value, void *sum) {
  if (schema->kind == SCHEMA_NUMBER && schema->size == sizeof(uint64_t))
    *(uint64_t *)sum += *(const uint64_t *)value;
  if (schema->kind == SCHEMA_REAL) *(double *)sum += *(const double *)value;
  for (const struct schema_field *field = schema->fields; field && field->name; field++)
    schema_add(field->schema, (const char *)value + field->offset, (char *)sum + field->offset);
}

void schema_free(const struct schema *schema, void *value) {
  if (schema->kind == SCHEMA_TEXT) free(*(char **)value);
  if (schema->kind == SCHEMA_BYTES) bytes_free(value);
  if (schema->kind == SCHEMA_LIST) {
    schema_list_t list = schema_list_at(value);
    for (size_t i = 0; i < list.count; i++)
      schema_free(schema->item, list.items + i * schema->item->size);
    free(list.items);
  }
  for (const struct schema_field *field = schema->fields; field && field->name; field++)
    schema_free(field->schema, (char *)value + field->offset);
  memset(value, 0, schema->size);
}
