/* Mutation of sequences, as in syzkaller: change an argument; insert, drop, repeat or move calls;
 * splice in another sequence. */
#pragma once

#include "engine/search/sequences/values.h"

/* Makes `child`, the bytes of a sequence, by a few changes to `parent`; or now and then, to one of
 * the test sequences. */
void sequence_mutate(const struct sequence_mutator *mutator, const sequence_t *parent,
                     struct bytes *child);
