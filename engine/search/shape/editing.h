/* Changes a child's bytes, and with them the fields that give their lengths and offsets. */
#pragma once

#include "engine/corpus/shape.h"
#include "support/bytes.h"
#include "support/rng.h"
#include "support/tuning.h"

struct edited_child {
  struct bytes *bytes;
  size_t min_size, max_size;
  struct length_field lengths[SHAPE_MAX_LENGTHS]; /* where they are now */
  size_t length_count;
};

/* Replaces `removed` bytes at `at` by others, which may not lie in the child. If the size does not
 * allow that, it writes over those that are there. */
void child_splice(struct edited_child *child, size_t at, size_t removed, const uint8_t *added,
                  size_t added_size);

/* What a change to a span draws on. */
struct span_source {
  struct rng *rng;
  const input_spans_t *spans; /* of the parent */
  const struct fragment *fragments;
  size_t fragment_count;
};

/* Swaps, repeats, nests or deletes a span. The child must still have the bytes of `parent`. */
void child_change_span(struct edited_child *child, const struct span_source *source,
                       const struct bytes *parent);
