/* Tells *state* from *options*. A struct that is state is an object: only the library's functions
 * make and change it. Any other struct is options, which a thunk fills in field by field. A `void
 * *` is an object too, if it is a handle. */
#pragma once

#include "engine/api/reader.h"

/* What all the declarations together say of one struct, class or handle. */
struct record {
  const char *name;
  CXType type;
  uint16_t number; /* in the API's types, once it has one */
  unsigned taker_count;
  bool is_handed_out;     /* the library gives pointers to it */
  bool is_made_by_value;  /* a function that takes none returns one */
  bool is_written;        /* some function takes it as non-const */
  bool is_guessed_handle; /* only names say that this `void *` is one */
  uint8_t start, end; /* the surest sign that a function starts its life, and that one ends it */
};

/* Call it once, when all declarations are listed. */
void objects_survey(struct reader *reader);
void objects_free(struct reader *reader);

/* Of a struct or class; null for any other type, and for FILE and most of the standard library. */
struct record *record_of(struct reader *reader, CXType type);

/* The object that a pointer or reference leads to, or null. `name` is the parameter's. */
struct record *object_behind(struct reader *reader, CXType type, const char *name);
/* The same for a function's result. */
struct record *object_returned(struct reader *reader, const struct declaration *declared);

bool record_is_state(const struct record *record);
/* Adds it to the API's types if it is not there yet. */
uint16_t record_number(struct reader *reader, struct record *record);

/* What the call probably does to the object in this parameter: SLOT_INITIALISES, SLOT_MAY_BE_FRESH,
 * SLOT_RELEASES or 0. */
uint16_t lifetime_flags(struct reader *reader, const struct declaration *declared,
                        size_t parameter);

/* Whether the function frees an object that has a reference count, which users must leave to the
 * function that lowers the count. */
bool ignores_reference_count(struct reader *reader, const struct declaration *declared);

/* Whether it is a class that has more to it than public data and const methods. */
bool type_has_behaviour(CXType type);
/* Whether raw storage, or a copy of its bytes, will do for one. A `std::string` member rules that
 * out. */
bool type_is_plain_struct(CXType type);
/* Whether it is a class with virtual methods and no data, which users are meant to derive from. */
bool type_is_interface(CXType type);
bool type_is_file(struct reader *reader, CXType type);
