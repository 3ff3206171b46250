/* A description of a struct's fields, from which it is turned into JSON, read back and freed. */
#pragma once

#include "model/results.h"

#include <jansson.h>

enum shape_kind {
  SHAPE_TEXT,   /* char *, which may be null */
  SHAPE_CHARS,  /* a string in an array of `size` bytes */
  SHAPE_BYTES,  /* struct bytes */
  SHAPE_NUMBER, /* an integer of 4 or 8 bytes that is not negative */
  SHAPE_REAL,
  SHAPE_BOOL,
  SHAPE_ENUM,
  SHAPE_OBJECT,
  SHAPE_TUPLE, /* an object of which there are many, stored without its fields' names */
  SHAPE_LIST,  /* a VEC */
};

struct field {
  const char *name;
  size_t offset;
  const struct shape *shape;
};

struct shape {
  enum shape_kind kind;
  size_t size;
  const struct field *fields; /* of an object or a tuple, ending in a null name */
  const struct shape *item;   /* of a list */
  const char *const *names;   /* of an enum's values, ending in null */
};

/* Both spell unprintable bytes as \xNN. Exact text also spells the backslash so, and reads back. */
enum spelling { SPELL_READABLE, SPELL_EXACT };

json_t *schema_to_json(const struct shape *shape, const void *value, enum spelling spelling);
/* Fills in a zeroed value from exact JSON. Returns null, or the name of the field that is wrong;
 * the value is to be freed either way. */
const char *schema_from_json(const struct shape *shape, const json_t *json, void *value);
/* Fills in a zeroed value with a copy that shares nothing. */
void schema_copy(const struct shape *shape, const void *value, void *copy);
/* Adds each number in a value of numbers alone to the same in `sum`. */
void schema_add(const struct shape *shape, const void *value, void *sum);
/* Frees what the value owns, and zeroes it. */
void schema_free(const struct shape *shape, void *value);

/* The shapes of results.h, in results.c. */
extern const struct shape results_shape, texts_shape, revision_shape, milestone_shape,
    changes_shape, gates_shape, u64_shape, real_shape, coverage_shape, line_shape,
    line_numbers_shape, stack_shape, samples_shape, stats_shape;
extern const char *const test_status_names[], *const finding_status_names[];
