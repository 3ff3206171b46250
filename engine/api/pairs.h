/* Finds which parameters or fields say where a pointer's elements end. */
#pragma once

#include "engine/api/reader.h"

enum bound {
  BOUND_NONE,
  BOUND_LENGTH,         /* (data, size) or (argc, argv) */
  BOUND_LENGTH_POINTER, /* (buffer, &size) */
  BOUND_END,            /* (begin, end) */
  BOUND_PRODUCT,        /* (data, size, count) as in fread, where `partner` is the size */
};

struct pairing {
  enum bound bound;
  size_t partner;
  bool is_partner; /* it is the bound of another item, and gets its value with that */
};

/* One for each item. The caller frees the array. */
struct pairing *pair_items(struct reader *reader, const char *function, const items_t *items);
