/* Builds Jansson's values so that each name stands beside its value, and the compiler checks the
 * types. All of these take the values that they are given. */
#pragma once

#include <jansson.h>

struct member {
  const char *name;
  json_t *value;
};

/* Both lists end in a null, and both return their first argument. */
static inline json_t *add_members(json_t *object, const struct member *members) {
  for (; members->name; members++)
    json_object_set_new(object, members->name, members->value);
  return object;
}

static inline json_t *add_items(json_t *array, json_t *const *items) {
  for (; *items; items++)
    json_array_append_new(array, *items);
  return array;
}

/* ADD_MEMBERS(object, {"name", value}, ...) */
#define ADD_MEMBERS(object, ...) add_members(object, (const struct member[]){__VA_ARGS__, {0}})
#define OBJECT_OF(...) ADD_MEMBERS(json_object(), __VA_ARGS__)
#define ARRAY_OF(...) add_items(json_array(), (json_t *[]){__VA_ARGS__, NULL})
