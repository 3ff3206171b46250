/* How a call of one function is written. Both its thunk and its printed calls are made from this,
 * so that they do the same.
 *
 * It is a list of *values*. A *form* is source text in which $N stands for value number N, which
 * comes earlier in the list. For `void put(const std::string &key, int n)` the values are
 *
 *   0, 1  slots: the key's bytes and their length
 *   2     a variable of type std::string, made from "$0, $1"
 *   3     a slot: n
 *   4     the form "put($2, $3)" */
#pragma once

#include "engine/api/api.h"

enum { NO_VALUE = -1, NO_SLOT = -1 };

enum value_kind {
  VALUE_SLOT,     /* what is in `slot` */
  VALUE_STUB,     /* the stub that `slot` names, or null */
  VALUE_FORM,     /* `form`; or `absent`, if it has a `slot` and that holds 0 */
  VALUE_VARIABLE, /* a variable that lasts to the end of the run: zeroed, or made from `form` */
};

struct assignment {
  const char *member; /* what follows the variable's name, such as "[1].size" */
  int value;
  size_t text_room; /* if it is not 0, the member is an array that takes this much of a text */
};

struct call_value {
  enum value_kind kind;
  int slot;
  const char *form, *absent;
  const char *name;
  const char *type;  /* of a variable, or of the elements of a slot's block */
  const char *alias; /* a standard name for that, such as int64_t; or null */
  unsigned count;    /* of its elements, if it is an array of a fixed size; otherwise 0 */
  bool is_copied;    /* only our own code reads the slot's block, so its size does not matter */
  bool is_listable;  /* its assignments give each field a number, in order, as Box{8, 0} does */
  VEC(struct assignment) assignments;
};

enum result_use { USE_NOTHING, USE_INTEGER, USE_FLOATING, USE_POINTER, USE_STRUCT };

struct call_text {
  VEC(struct call_value) values;
  int call;   /* the value that makes the call */
  int result; /* the same or a later one, which for an object is its address or the C struct */
  enum result_use use;
  const char *result_type; /* for a variable that holds `result` */
  bool is_overloaded;      /* so each argument must have its exact type */
  strings_t strings;       /* owns all of the above */
};

void call_text_free(struct call_text *text);

/* Appends the form, with `value_text(context, N)` in the place of each $N. */
void form_expand(struct bytes *sink, const char *form, const char *(*value_text)(void *, int),
                 void *context);

/* Appends a declaration of `name`, which may end in an array's size. */
void append_declaration(struct bytes *sink, const char *type, const char *name);

/* Appends a statement that makes the assignment. */
void append_assignment(struct bytes *sink, const char *variable,
                       const struct assignment *assignment, const char *value);

/* Appends the stub's definition. `feed` starts a call that goes on with a buffer and its size. */
void append_stub(struct bytes *sink, const struct api_stub *stub, const char *name,
                 const char *feed);

/* Appends an #include line for each of the system's headers that this code of ours needs. */
void append_system_includes(struct bytes *sink, const char *code, bool is_cxx);

/* What the public headers are always included after, since some count on it. */
extern const char common_includes[];
