/* An input is anything that a test feeds in: bytes, with a name that survives edits elsewhere. */
#pragma once

#include <stdint.h>

enum { INPUT_MAX_BYTES = 4 << 20 };

enum input_kind_number {
#define INPUT_KIND(name, ...) INPUT_##name,
#include "protocol/input_kinds.def"
#undef INPUT_KIND
  INPUT_KIND_COUNT
};

enum input_trait {
  INPUT_GROWS = 1,
  INPUT_SHRINKS = 2,
  /* A zero element follows the bytes, and is no part of them. A traced run labels it as the
   * element after the last, so an answer that changes it asks for a longer text. */
  INPUT_TERMINATED = 4,
  /* The terminator alone gives the length, so the text ends at its first zero element. */
  INPUT_NO_ZEROS = 8,
};

struct input_shape {
  uint8_t kind;
  uint8_t traits;
  uint8_t element_size; /* the size is always a multiple of it */
  uint32_t max_size;    /* for what grows only within its storage; 0 for no such limit */
};
