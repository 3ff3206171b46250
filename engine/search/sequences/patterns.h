/* Sequences of a fixed shape, built from the calls of another. Each reaches a state that random
 * changes seldom do, and that no new branch rewards. */
#pragma once

#include "engine/api/sequence.h"

/* Whether the step seems, by its name, to add something to its first object. */
bool step_adds(const struct step *step);

/* Its first argument that is an object, or null. */
const struct sequence_argument *step_first_object(const struct step *step);

struct staircase {
  size_t adder, taker; /* steps that are given the same object; the adder's first */
  unsigned rise;       /* how often to add before each call of the taker */
  bool zeroes_numbers; /* of the taker, since 0 is an index at any size */
};

/* Makes the object, and then adds to it and calls the taker by turns, for as long as a sequence may
 * be. So the taker meets the container at each size, and thus when it is exactly full. */
sequence_t pattern_staircase(const sequence_t *from, struct staircase staircase);

/* Makes the adder's object twice, and adds each to the other. Empty if it takes no second object of
 * that type. */
sequence_t pattern_cycle(const sequence_t *from, size_t adder);
