/* Where in the input a traced run is at each of its branches, and how deep in its calls. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "engine/execute/trace_copy.h"

struct input_read {
  uint32_t at;             /* the start of the last field that the branch depends on */
  uint32_t first, end;     /* of all the bytes that it depends on */
  int32_t depth;           /* in bytes of stack, from that of the first read */
  uint32_t function, line; /* hashes, which are never 0 */
  bool measures;           /* the bytes went into an address or a size, or met the input's length */
};

typedef VEC(struct input_read) input_reads_t;

/* For the library's branches on a few of the first `size` bytes. */
input_reads_t reads_of_trace(struct trace_copy *trace, const struct sites *sites, size_t size);
