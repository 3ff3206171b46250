/* Arrays that are indexed by label or offset, of which a query touches a small part. They are never
 * cleared: an entry counts only if a list or a set of members confirms it. */
#pragma once

#include "support/alloc.h"

/* Lengthens a VEC without keeping its content, so that memory which is never touched is free. */
#define SPARSE_RESERVE(vec, needed)                                                                \
  do {                                                                                             \
    if ((needed) <= (vec)->capacity) break;                                                        \
    free((vec)->items);                                                                            \
    (vec)->capacity = 2 * (size_t)(needed);                                                        \
    (vec)->items = xcalloc((vec)->capacity, sizeof *(vec)->items);                                 \
  } while (0)
