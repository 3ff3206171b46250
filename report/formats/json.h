/* Builds Jansson's values so that each name stands beside its value, and the compiler checks the
 * types. All of these take ownership of the values that they are given. */
#pragma once

#include <jansson.h>

struct json_pair {
  const char *name;
  json_t *value;
};

/* Both lists end in a null, and both return their first argument. */
static inline json_t *add_pairs(json_t *object, const struct json_pair *pairs) {
  for (; pairs->name; pairs++)
    json_object_set_new(object, pairs->name, pairs->value);
  return object;
}

static inline json_t *add_items(json_t *array, json_t *const *items) {
  for (; *items; items++)
    json_array_append_new(array, *items);
  return array;
}

/* ADD_PAIRS(object, {"name", value}, ...) */
#define ADD_PAIRS(object, ...) add_pairs(object, (const struct json_pair[]){__VA_ARGS__, {0}})
#define OBJECT_OF(...) ADD_PAIRS(json_object(), __VA_ARGS__)
#define ARRAY_OF(...) add_items(json_array(), (json_t *[]){__VA_ARGS__, NULL})
