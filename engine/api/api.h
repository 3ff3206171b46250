/* The library's public functions, as its headers declare them, and how a driver calls each. This is
 * plain data. protocol/sequence.h explains drivers, thunks and slots. */
#pragma once

#include "engine/api/location.h"
#include "protocol/sequence.h"
#include "support/bytes.h"

/* Why a public function is not called. */
enum uncallable {
  CALLABLE,
  UNCALLABLE_VARIADIC,
  UNCALLABLE_TEMPLATE,
  UNCALLABLE_PARAMETER, /* the detail is the parameter's type */
  UNCALLABLE_NO_OBJECT, /* no callable function makes one; the detail is the type */
  UNCALLABLE_UNDEFINED, /* this build does not define it */
  UNCALLABLE_DOES_NOT_COMPILE,
  UNCALLABLE_IGNORES_COUNT, /* it ends an object whatever its reference count says */
};

/* A macro or an enumerator whose value is a number. */
struct api_constant {
  char *name;
  int64_t value;
};

/* A number, a text or a standard container that can be read from a value: the value itself, one of
 * its public fields, or what an optional holds. In the forms, $0 stands for the value. */
struct api_part {
  char *form;
  char *guard;                     /* a form that must be true for it to be there; or null */
  char *field;                     /* the name of the last field on the way, or null */
  VEC(struct api_constant) labels; /* if it is an enum */
  bool is_truth;                   /* it is a bool, or a number that is named like one */
};

typedef VEC(struct api_part) api_parts_t;

struct api_slot {
  struct slot slot; /* it owns `values` */
  char *name;       /* of the parameter or field; may be empty */
  char *type;       /* as source, for a variable that holds the slot's value */
  strings_t labels; /* for SLOT_CHOICE, each value as source */
  bool is_optional; /* it is a field or defaults to null, so a null object is no obstacle */
  bool has_default; /* it is a number or a choice, whose default argument is this: */
  int64_t default_number;
  struct location location;
  api_parts_t parts; /* for SLOT_OUT, of what it points to */
};

struct api_function {
  char *name;   /* with its scopes */
  char *symbol; /* its linkage name; null if none is needed, as for a pure virtual method */
  char *header; /* an absolute path */
  uint32_t line;
  uint32_t id;
  bool is_inline; /* the header defines it */
  /* It is not the library's, and is not to be listed: a member of a smart pointer or a mock, a
   * constructor or destructor that is implicit, or the reading of a field. */
  bool is_helper;
  enum uncallable uncallable;
  char *detail; /* or null */

  /* The rest is filled in if it is callable. */
  VEC(struct api_slot) slots;
  struct call_text *text; /* how to write its thunk and a call of it; see call_text.h */
  uint16_t result_type, result_flags;
  api_parts_t result_parts; /* unless the result is an object */

  /* How a test's call of it is recorded. The slots' locations count from after the address at which
   * it makes a record, if it is passed one. */
  uint16_t word_count; /* that its parameters take */
  bool gives_record;   /* it is a constructor, or returns a struct or class */
  bool gives_unique_ptr;
};

struct api_type {
  char *name;             /* as source */
  VEC(uint16_t) bases;    /* that it may be passed as */
  VEC(uint32_t) pointers; /* as in struct driver_type */
  bool is_polymorphic;
  api_parts_t parts;
};

/* A function of ours that the library is given as a callback, or a class of such methods. */
struct api_stub {
  char *name;       /* a wish */
  char *definition; /* one line, with $0 for its name and $1 for the start of a call to its feed */
  bool is_fed;
};

struct api {
  bool is_cxx;
  strings_t headers;       /* absolute paths, in the order in which the driver includes them */
  strings_t include_names; /* each of those as a user would include it */
  VEC(struct api_function) functions; /* in the order of their ids */
  VEC(struct api_type) types;         /* the first stands for NO_TYPE */
  VEC(struct api_constant) constants; /* in the order of the headers, so related ones are near */
  VEC(struct api_stub) stubs;
};

/* Null if there is no callable function with that id. */
const struct api_function *api_find(const struct api *api, uint32_t id);

/* The first function that takes just such an object and ends it, or null. C++'s delete comes before
 * a method with a name like `close`. */
const struct api_function *api_find_release(const struct api *api, uint16_t type);

/* Whether an object of type `from` may be passed for one of type `to`. */
bool api_converts(const struct api *api, uint16_t from, uint16_t to);

/* Whether another of the function's slots gives the length of this one. */
bool api_slot_has_length(const struct api_function *function, size_t index);

/* The size of the pieces that may be cut out of the slot's data; 0 if its size is fixed. */
size_t slot_piece_size(const struct slot *slot);

/* The type of the object that output number `output` of a call is, or NO_TYPE. Fresh storage is an
 * output only if the step passes ARGUMENT_DATA there. */
uint16_t api_output_type(const struct api_function *function, unsigned output);
