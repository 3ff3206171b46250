/* The state of flow_trace, which flow.c and lengths.c share. */
#pragma once

#include "pass/boundary/flow.h"

/* A call or a store that is given the address. */
struct sink {
  LLVMValueRef user;
  int index;
  bool exact; /* the operand is surely this literal's start, so a length beside it can be changed */
};

struct walk {
  struct unit *unit;
  const struct content *content;
  struct flow flow;
  struct table aliases; /* values that may point into the literal, and the functions they are in */
  struct table lengths; /* values that are its length */
  VEC(struct sink) sinks;
  bool has_unknown_number; /* one goes with it that may be computed from its length */
};

static inline void walk_keep_storage(struct walk *walk, size_t size) {
  if (size > walk->flow.min_storage) walk->flow.min_storage = size;
}

/* Each looks for the literal's length at a sink, and returns whether it is there. */
bool lengths_in_call(struct walk *walk, struct sink sink);
bool lengths_beside_store(struct walk *walk, struct sink sink);

/* Whether this strlen only gives the length for a call that the text goes to, and is replaced. */
bool lengths_replace_strlen(struct walk *walk, struct sink sink);

/* Allows for lengths that are given away from the literal. */
void lengths_elsewhere(struct walk *walk);
