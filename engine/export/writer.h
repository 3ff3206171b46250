/* What the parts of listing_write share. The writer follows the memory of the test that it writes:
 * each place that the test can name, and what that holds. Where the story's memory differs before a
 * call, the original test has changed it; where it differs after one, the library has. */
#pragma once

#include "engine/export/listing.h"

/* All or part of an object. */
struct place {
  const char *lvalue; /* "item", "*result", or "*item.child"; of an array, a pointer to it */
  const struct type *type;
  uint64_t address;
  const struct object *object;
  bool is_named;    /* by a variable, and not by a path from one */
  bool is_given_up; /* the library had a copy, so changes tell nothing of the variable */
  uint8_t *held;    /* as many bytes as its type has */
};

typedef VEC(struct place *) places_t;

/* A number, pointer, array of bytes or holder of bytes within a place. */
struct leaf {
  const char *lvalue;
  const struct type *type;
  uint64_t offset;
  uint8_t shift, bits;
};

typedef VEC(struct leaf) leaves_t;

struct writer {
  struct subject subject;
  listing_t *listing;
  size_t step_start; /* the first line since the last call */
  places_t places;
  struct table names;
  VEC(void *) blocks; /* freed with the writer */
  char *refusal;
};

/* writer.c. Strings last as long as the writer. */

void *writer_keep(struct writer *writer, void *block);
const char *writer_text(struct writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void writer_line(struct writer *writer, enum depth depth, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Notes the first reason why the calls cannot be written out. Returns a stand-in expression. */
const char *writer_refuse(struct writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
/* "TYPE NAME", with the spacing that suits the type. */
const char *writer_declarator(struct writer *writer, const struct type *type, const char *name);
/* An unused name for a variable. */
const char *writer_name(struct writer *writer, const char *wish);
/* The function at an address, or null. */
const struct symbol *writer_symbol(const struct writer *writer, uint64_t address);
void writer_free(struct writer *writer);

/* places.c */

/* Adds a place that holds only zeros. Null if no live object has room for it. */
struct place *place_add(struct writer *writer, const char *lvalue, const struct type *type,
                        uint64_t address);
/* Adds what a pointer of this type leads to. */
struct place *place_add_target(struct writer *writer, const char *pointer, const struct type *type,
                               uint64_t address);
/* The place that the address points into, or null. */
struct place *place_at(const struct writer *writer, uint64_t address);
/* What the story has there now; null if the object is gone. */
const uint8_t *place_bytes(const struct place *place);
void place_catch_up(struct place *place);
/* A pointer to it. A path first gets a variable, before anything can change what it leads to. */
const char *place_pointer(struct writer *writer, struct place *place);
/* The same for an address within it, as a pointer of the given type. */
const char *place_pointer_into(struct writer *writer, struct place *place, const struct type *type,
                               uint64_t address);
/* Those that the test's source can name. */
leaves_t place_leaves(struct writer *writer, const struct place *place);
const struct type *array_type(struct writer *writer, const struct type *element, uint64_t count);

/* A number or pointer, from the bytes of its place. A float comes as the bits of a double. */
uint64_t leaf_value(const struct leaf *leaf, const uint8_t *bytes);
bool leaf_differs(const struct leaf *leaf, const uint8_t *a, const uint8_t *b);
/* Whether it has only the bytes that ASan fills new blocks with. */
bool leaf_is_unset(const struct leaf *leaf, const uint8_t *bytes);
/* The size of an array of bytes, less the end that is unset or the same as in `old`. */
size_t changed_size(const uint8_t *bytes, const uint8_t *old, size_t size);

/* values.c: expressions for what the story holds now. They declare the variables that they need. */

const char *value_of_number(struct writer *writer, const struct type *type, uint64_t value);
const char *value_of_pointer(struct writer *writer, const struct type *type, uint64_t address,
                             const char *wish);
/* Of a holder of bytes; null if those cannot be read. */
const char *value_of_holder(struct writer *writer, const struct type *type, const uint8_t *bytes);
/* Of a record that is passed in registers. */
const char *value_of_record(struct writer *writer, const struct type *type, const uint8_t *bytes,
                            const char *wish);
const char *value_of_string(struct writer *writer, const uint8_t *bytes, size_t size);
/* Writes what the original test has done to the places since the last call. */
void values_catch_up(struct writer *writer);
/* Only what it has freed. */
void values_free_dead(struct writer *writer);

/* checks.c */

/* Checks a number or pointer. Says whether there was anything to check. */
bool check_value(struct writer *writer, enum depth depth, const char *expression,
                 const struct type *type, uint64_t value);
/* After a call: finds the places that can now be reached, and checks what has changed. */
void check_places(struct writer *writer, bool quietly);
