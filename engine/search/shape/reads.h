/* Where in the input a traced run is at each of its branches, and how deep in its calls. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "engine/execute/trace_copy.h"
#include "support/tuning.h"

struct input_read {
  uint32_t at;             /* the start of the last field that the branch depends on */
  uint32_t first, end;     /* of all the bytes that it depends on */
  int32_t depth;           /* in bytes of stack, from that of the first read */
  uint32_t function, line; /* hashes, which are never 0 */
  uint32_t branch;         /* its index in the trace */
  uint8_t compared;        /* the character that it tests one byte for; or 0 */
  bool measures;           /* the bytes went into an address or a size, or met the input's length */
};

typedef VEC(struct input_read) input_reads_t;

static inline bool read_is_at_end(const struct input_read *read, size_t size) {
  return read->end + SHAPE_END_BYTES >= size;
}

/* For the library's branches on a few of the first `size` bytes. */
input_reads_t reads_of_trace(struct trace_copy *trace, const struct sites *sites, size_t size);
