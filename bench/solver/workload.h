/* The queries of recorded traces: one for each branch record, at most 16 for each site and input,
 * less those that an earlier record has already asked. */
#pragma once

#include "jigsaw/jigsaw.h"
#include "protocol/trace.h"
#include "support/alloc.h"
#include "support/table.h"

enum mode { MODE_LAST_BRANCH, MODE_NESTED, MODE_COUNT };

typedef VEC(uint32_t) numbers_t;

struct recording {
  struct path path;
  VEC(struct query) queries[MODE_COUNT];
  /* For each nested query, the constraints that it depends on through shared bytes. */
  VEC(numbers_t) dependents;
};

struct workload {
  uint64_t one_in; /* above 1, only this share of the queries is kept, by their hashes */
  VEC(struct recording) recordings;
  struct table asked[MODE_COUNT];
};

/* Copies what it needs. */
void workload_add(struct workload *workload, const struct trace *trace, const uint8_t *input,
                  size_t size);
void workload_free(struct workload *workload);
