/* C and C++ types and functions, in as much detail as it takes to write a call in source code.
 * engine/debuginfo/ makes them from DWARF. */
#pragma once

#include "support/alloc.h"

#include <stdbool.h>
#include <stdint.h>

enum type_kind {
  TYPE_OTHER, /* nothing is known of its values */
  TYPE_VOID,
  TYPE_FUNCTION,
  TYPE_BOOL,
  TYPE_INTEGER,
  TYPE_ENUM,
  TYPE_FLOATING,
  TYPE_POINTER,
  TYPE_REFERENCE,
  TYPE_TEMPORARY, /* an rvalue reference */
  TYPE_ARRAY,
  TYPE_RECORD,
  /* libstdc++'s containers of bytes. */
  TYPE_STRING,
  TYPE_VIEW,
  TYPE_VECTOR,
};

/* A named part of a type or function: a record's public member, an enumerator or a parameter. */
struct member {
  const char *name; /* null for a base class or an anonymous member */
  const struct type *type;
  uint64_t offset;     /* or the enumerator's value */
  uint8_t shift, bits; /* of a bit-field */
  bool is_hidden;      /* it is private or protected, or the compiler added it */
};

typedef VEC(struct member) members_t;

struct type {
  enum type_kind kind;
  const char
      *name; /* as in `NAME variable;`, less an outer const; null if that cannot be written */
  uint64_t size;
  bool is_const, is_signed;
  bool in_memory;            /* it is passed and returned by address */
  const struct type *target; /* of a pointer, reference or array */
  const members_t *members;  /* of a union, only the largest */
  const members_t *parts;    /* all of a record's members, hidden ones too */
  bool is_union;
  /* For a class of the standard library: its bare name, such as "optional"; and the first type that
   * it is a template of, or null. */
  const char *standard_name;
  const struct type *element;
  const char *header; /* the name of the file that defines a record, with no directory */
};

enum function_kind { FUNCTION_FREE, FUNCTION_METHOD, FUNCTION_CONSTRUCTOR };

struct function {
  enum function_kind kind;
  bool is_variadic;
  const char *name; /* with its scopes, unless it is a method */
  const struct type *result;
  members_t parameters; /* `this` included */
};

static inline bool type_is_byte(const struct type *type) {
  return type->kind == TYPE_INTEGER && type->size == 1;
}

static inline bool type_is_bytes(const struct type *type) {
  return type->kind == TYPE_ARRAY && type_is_byte(type->target);
}

static inline bool type_is_number(const struct type *type) {
  return type->kind >= TYPE_BOOL && type->kind <= TYPE_FLOATING;
}

static inline bool type_is_reference(const struct type *type) {
  return type->kind == TYPE_REFERENCE || type->kind == TYPE_TEMPORARY;
}

static inline bool type_is_container(const struct type *type) { return type->kind >= TYPE_STRING; }
