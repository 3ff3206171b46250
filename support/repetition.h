/* Finds where bytes repeat one short piece many times, as a deeply nested text does. */
#pragma once

#include "support/bytes.h"

struct repetition {
  size_t start, piece_size, count;
};

/* The longest one. Its count is 0 if that is too short to matter. */
struct repetition repetition_find(const struct bytes *bytes);

static inline size_t repetition_end(struct repetition repetition) {
  return repetition.start + repetition.piece_size * repetition.count;
}
