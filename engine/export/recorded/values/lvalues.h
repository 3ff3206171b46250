/* The parts of memory that the draft has variables for, and what each holds in the draft so far. If
 * the program's memory differs from that before a call, the original test changed it, and the draft
 * must too. */
#pragma once

#include "engine/export/recorded/writer.h"

/* All or part of an object. */
struct lvalue {
  const char *text; /* "item" or "*result"; for an array, a pointer to it */
  const struct type *type;
  uint64_t address;
  const struct object *object;
  bool is_copied; /* the library got a copy, so changes to the object say nothing of the variable */
  uint8_t *held;  /* as many bytes as its type has */
};

struct printer {
  struct writer *writer;
  VEC(struct lvalue *) lvalues;
  size_t call;           /* the index of the one that is being printed */
  uint64_t largest_size; /* that it may have been told */
};

/* A number, pointer, array of bytes or container within an lvalue; or a part that cannot be named.
 */
struct leaf {
  const char *text; /* null for such a part */
  const struct type *type;
  uint64_t offset;
  uint8_t shift, bits; /* of a bit-field */
};

typedef VEC(struct leaf) leaves_t;

/* Adds an lvalue that holds only zeros. Null if no live object has room for it. */
struct lvalue *lvalue_add(struct printer *printer, const char *text, const struct type *type,
                          uint64_t address);
/* The same for what a pointer to `target` points to, with the bytes that it has now. */
struct lvalue *lvalue_add_target(struct printer *printer, const char *pointer,
                                 const struct type *target, uint64_t address);
/* The lvalue that the address points into, or null. */
struct lvalue *lvalue_at(const struct printer *printer, uint64_t address);

/* What the program's memory has there now; null if the object is gone. */
const uint8_t *lvalue_bytes(const struct lvalue *lvalue);
/* Makes it hold that. */
void lvalue_sync(struct lvalue *lvalue);

/* Makes it hold what a call wrote to it, so that the draft does not write that by hand. */
void lvalue_absorb(const struct printer *printer, struct lvalue *lvalue, size_t call);

/* An expression that points to an address within it, as a pointer of the given type. */
const char *lvalue_pointer_into(struct printer *printer, const struct lvalue *lvalue,
                                const struct type *type, uint64_t address);

/* Its leaves. These bytes decide which member of a union is among them. */
leaves_t lvalue_leaves(struct printer *printer, const struct lvalue *lvalue, const uint8_t *bytes);

const struct type *array_type(struct printer *printer, const struct type *element, uint64_t count);

/* A string, a view, or a vector of numbers or strings. */
bool type_holds_elements(const struct type *type);

/* A number or pointer, from the bytes of its lvalue. A float comes as the bits of a double. */
uint64_t leaf_value(const struct leaf *leaf, const uint8_t *bytes);
bool leaf_differs(const struct leaf *leaf, const uint8_t *a, const uint8_t *b);
/* Whether it has only the bytes that ASan fills new blocks with, and so was never written. */
bool leaf_is_unset(const struct leaf *leaf, const uint8_t *bytes);

/* The size of an array of bytes, less the end that is unset or the same as in `old`. */
size_t changed_size(const uint8_t *bytes, const uint8_t *old, size_t size);
