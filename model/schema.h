/* A schema describes a struct's layout at run time, so that one function can copy, add up or free
 * any struct that has one. report/formats/schema_json.h converts such structs to and from JSON. */
#pragma once

#include "support/bytes.h"

enum schema_kind {
  SCHEMA_TEXT,   /* char *, which may be null */
  SCHEMA_CHARS,  /* a string in an array of `size` bytes */
  SCHEMA_BYTES,  /* struct bytes */
  SCHEMA_NUMBER, /* an integer of 4 or 8 bytes that is not negative */
  SCHEMA_REAL,
  SCHEMA_BOOL,
  SCHEMA_ENUM,
  SCHEMA_OBJECT, /* a struct */
  SCHEMA_TUPLE,  /* a struct stored as an array, to save space where there are many */
  SCHEMA_LIST,   /* a VEC */
};

/* One field of a struct, under the name that it is stored by. */
struct schema_field {
  const char *name;
  size_t offset;
  const struct schema *schema;
  bool is_optional; /* earlier releases did not store it, and then it is zero */
};

struct schema {
  enum schema_kind kind;
  size_t size;
  const struct schema_field *fields; /* of an object or a tuple, ending in a null name */
  const struct schema *item;         /* of a list */
  const char *const *names;          /* of an enum's values, ending in null */
};

/* Every VEC is laid out like this one. */
typedef VEC(char) schema_list_t;

/* The VEC at `value`, whatever the type of its items. */
schema_list_t schema_list_at(const void *value);

/* Fills in a zeroed value with a copy that shares no memory. */
void schema_copy(const struct schema *schema, const void *value, void *copy);
/* Adds each 64-bit integer and each real in `value` to the same field of `sum`. */
void schema_add(const struct schema *schema, const void *value, void *sum);
/* Frees what the value owns, and zeroes it. */
void schema_free(const struct schema *schema, void *value);
