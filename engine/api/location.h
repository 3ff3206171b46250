/* Where a slot's value lies when a test makes the call, so that a recorded call can be turned into
 * a step. A call is recorded as the machine words that it passes (abi_x86_64.h). A location starts
 * at an offset into those; each further offset is added to the pointer that lies there.
 *
 * In `draw(int n, const struct pen *pen)`, n is at {0}, pen at {8}, and pen->width at {8, 4} if
 * that field is four bytes into its struct. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LOCATION_MAX_DEPTH = 5 };

/* All zero is an unknown one. */
struct location {
  uint8_t depth;       /* how many offsets it has */
  uint8_t shift, bits; /* of a bit-field */
  bool is_address;     /* the value is the address of that place, and not what lies there */
  uint32_t offsets[LOCATION_MAX_DEPTH];
};

static inline struct location location_of_word(unsigned word) {
  return (struct location){.depth = 1, .offsets = {word * sizeof(uint64_t)}};
}

/* A negative offset, which is how libclang says that it knows none, gives an unknown location. */
static inline struct location location_plus(struct location location, long long offset) {
  if (!location.depth || offset < 0) return (struct location){0};
  location.offsets[location.depth - 1] += offset;
  return location;
}

/* What the pointer there points to. */
static inline struct location location_behind(struct location location) {
  if (!location.depth || location.depth == LOCATION_MAX_DEPTH) return (struct location){0};
  location.depth++;
  return location;
}

static inline struct location location_address(struct location location) {
  location.is_address = true;
  return location;
}
