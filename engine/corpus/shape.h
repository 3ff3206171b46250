/* The shape of an input, as a trace shows it: the pieces that the library takes as wholes, and the
 * fields that say how long they are or where they lie. */
#pragma once

#include "support/alloc.h"
#include "support/tuning.h"

#include <stdint.h>

/* Bytes that one call of a function consumes, or one turn of a loop. Another span of its kind can
 * mostly take its place. */
struct input_span {
  uint32_t start, end;
  uint32_t kind;
};

typedef VEC(struct input_span) input_spans_t;

/* A number that grows by as many bytes as are put in from `start` to `end`. For an offset, `start`
 * is 0. */
struct length_field {
  uint32_t offset, start, end;
  uint8_t size;
  bool is_big_endian;
};

struct shape {
  input_spans_t spans;
  char awaited[SHAPE_MAX_AWAITED + 1]; /* the characters that its last bytes were tested for */
  uint32_t last_read; /* the byte that its last branch reads, which is where a parser gave up */
  VEC(struct length_field) lengths;
};

static inline void shape_free(struct shape *shape) {
  VEC_FREE(&shape->spans);
  VEC_FREE(&shape->lengths);
}

/* A span of some entry, which owns the bytes. */
struct fragment {
  const uint8_t *bytes;
  uint32_t size, kind;
};
