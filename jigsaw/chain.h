/* Answers one query at a time. A chain keeps its memory from query to query, but nothing that an
 * answer depends on. */
#pragma once

#include "jigsaw/slice.h"

struct chain {
  struct trial trial;
  struct slice slice;
  struct problem problem;
};

struct chain *chain_create(struct jit *jit);
void chain_destroy(struct chain *chain);

struct answer chain_answer(struct chain *chain, const struct survey *survey, struct query query,
                           uint64_t seed);
