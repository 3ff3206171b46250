/* A sequence from the search does many things, and a test should do one. So a sequence is split by
 * the call that first reaches each goal, and each part is cut down to what that call needs. */
#pragma once

#include "engine/export/simplify.h"

struct focused_sequence {
  struct bytes bytes;
  bool is_contrived; /* it is kept only since it reaches new code */
};

typedef VEC(struct focused_sequence) focused_sequences_t;

/* With `stays_whole`, one that can be made short is not split. The caller frees the sequences. */
focused_sequences_t focus_sequence(struct simplifier *simplifier, const struct bytes *bytes,
                                   const goals_t *goals, bool stays_whole);
