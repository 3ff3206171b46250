/* Havoc mutation: a few random changes to an entry's bytes, aimed at those that its branches read.
 */
#pragma once

#include "engine/corpus/corpus.h"
#include "support/rng.h"

struct mutator {
  struct rng *rng;
  const fields_t *fields; /* of the parent */
  const struct token *tokens;
  const struct bytes *const *donors;
  size_t token_count, donor_count;
  size_t min_size, max_size, element_size;
};

/* Makes `child` from `parent`. It may still need input_fit. */
void mutator_make(const struct mutator *mutator, const struct bytes *parent, struct bytes *child);
