/* What a function's name says that it does. A name is read as words, so json_deep_copy, DeepCopy
 * and Node::deepCopy all have "copy". */
#pragma once

#include "pass/boundary/unit.h"

enum action {
  ACTION_OTHER,
  ACTION_MAKES,    /* a constructor, or the like in C */
  ACTION_RELEASES, /* a destructor, likewise */
  ACTION_COPIES,
  ACTION_ENCODES, /* from a value to some form of it: encode, save, escape, to_hex */
  ACTION_DECODES, /* and back: decode, load, parse, from_hex */
  ACTION_MEASURES,
  ACTION_ASKS, /* any other that changes nothing: get, find, is_empty */
  ACTION_EQUALS,
  ACTION_DIFFERS,
  ACTION_ORDERS,   /* as strcmp does */
  ACTION_COMPARES, /* in one of those three ways */
};

struct name {
  char *words;          /* in lower case, with spaces; without scopes and template arguments */
  strings_t parameters; /* their types, for a C++ function; a method's `this` is not among them */
  enum action action;
  /* A bit for each word that says that it may merge different inputs, or treat them in a way of its
   * own: trim, lower, strict, pretty. */
  uint64_t manners;
  bool is_constructor;
};

/* A function to its struct name. All zero is an empty one. */
struct names {
  struct table known;
  VEC(struct name *) all;
};

/* An indirect call has an empty name. */
const struct name *name_of_callee(struct names *names, LLVMValueRef call);

/* Whether the second is the first with "un" or "de" before a word, as unwrap is to wrap. */
bool name_is_undone_by(const struct name *name, const struct name *other);

void names_free(struct names *names);
