/* Makes and changes the data of a sequence's arguments: numbers, texts and buffers. */
#pragma once

#include "engine/api/sequence.h"
#include "engine/search/mutator.h"
#include "engine/search/sequences/vocabulary.h"

/* What a sequence is changed with. */
struct sequence_mutator {
  const struct vocabulary *vocabulary;
  const double *weights; /* from vocabulary_weigh */
  struct rng *rng;
  const struct token *tokens;
  const sequence_t *donors;
  size_t token_count, donor_count;
  tokens_t words; /* a view of the library's */
};

/* Whether arguments of this kind have data. */
bool slot_has_data(const struct slot *slot);

/* Gives slot number `index` of the step new data. It may copy from `sequence`, since keys and names
 * often have to agree between calls. */
void value_make(const struct sequence_mutator *mutator, const sequence_t *sequence,
                struct step *step, size_t index);

/* The same, but mostly by a small change to the data that it has. */
void value_change(const struct sequence_mutator *mutator, const sequence_t *sequence,
                  struct step *step, size_t index);

/* Lengthens each text, so that the solver has room for what would come next. */
void values_pad(sequence_t *sequence);
