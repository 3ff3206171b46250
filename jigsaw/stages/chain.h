/* The solver chain: answers one query at a time, by slicing, trying each stage in turn, and
 * verifying. A chain reuses its memory from query to query, but no answer depends on an earlier
 * one. */
#pragma once

#include "jigsaw/stages/slice.h"

struct chain {
  struct verifier verifier;
  struct slice slice;
  struct problem problem;
};

struct chain *chain_create(struct jit *jit);
void chain_destroy(struct chain *chain);

struct answer chain_answer(struct chain *chain, const struct path_index *index, struct query query,
                           uint64_t seed);
