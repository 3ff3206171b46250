/* Mutation: a few random changes to an entry's bytes, aimed at those that its branches read, and
 * above all at the last of them; or one to its spans. Its lengths and offsets are mostly kept
 * right. */
#pragma once

#include "engine/corpus/corpus.h"
#include "support/rng.h"

#include <ctype.h>

struct mutator {
  struct rng *rng;
  const fields_t *fields; /* of the parent */
  struct shape shape;     /* a view of the parent's */
  const struct token *tokens;
  tokens_t words; /* a view too */
  const struct fragment *fragments;
  const struct bytes *const *donors;
  size_t token_count, fragment_count, donor_count;
  size_t min_size, max_size, element_size;
  size_t changed_at; /* as in struct find, for the parent */
  bool is_binary;
};

static inline bool is_word_byte(uint8_t byte) {
  return isalnum(byte) || byte == '_' || byte == '-';
}

/* Makes `child` from `parent`. It may still need input_fit. */
void mutator_make(const struct mutator *mutator, const struct bytes *parent, struct bytes *child);
