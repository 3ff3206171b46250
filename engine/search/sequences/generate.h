/* Adds a call to a sequence, with the calls that it takes to make its objects. */
#pragma once

#include "engine/search/sequences/values.h"

/* Inserts a call at `at`, which mostly takes one of the objects that are there by then. Returns the
 * index after it. */
size_t generate_call(const struct sequence_mutator *mutator, sequence_t *sequence, size_t at);

/* Appends a call of this function, if its objects can be had. */
void generate_call_of(const struct sequence_mutator *mutator, sequence_t *sequence,
                      const struct api_function *function);

/* Appends one of the vocabulary's borrowings, of which there must be some. */
void generate_borrowing(const struct sequence_mutator *mutator, sequence_t *sequence);

/* Gives slot `index` of step `at` another object, or fresh storage. Returns where that step is
 * afterwards. */
size_t generate_object(const struct sequence_mutator *mutator, sequence_t *sequence, size_t at,
                       size_t index);
