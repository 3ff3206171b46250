/* Arrays that are indexed by label or offset, of which a query uses a small part. They are never
 * cleared, so an element may be stale: the user checks it against a dense list, as in a sparse set.
 */
#pragma once

#include "support/alloc.h"

/* Grows a VEC and discards its content. Nothing is copied, so pages that are never used cost
 * nothing. */
#define SPARSE_RESERVE(vec, needed)                                                                \
  do {                                                                                             \
    if ((needed) <= (vec)->capacity) break;                                                        \
    free((vec)->items);                                                                            \
    (vec)->capacity = 2 * (size_t)(needed);                                                        \
    (vec)->items = xcalloc((vec)->capacity, sizeof *(vec)->items);                                 \
  } while (0)
