/* Writes the kept steps of a story as the statements of a C or C++ function. */
#pragma once

#include "engine/export/debug.h"
#include "engine/judge/symbolizer.h"

/* What a line is for. A test has all lines up to one of these. */
enum depth {
  DEPTH_CALLS,   /* the calls, and what the test did between them */
  DEPTH_RESULTS, /* checks of what they returned */
  DEPTH_OBJECTS, /* checks of what they changed */
};

struct line {
  char *text;
  enum depth depth;
};

typedef VEC(struct line) listing_t;

struct subject {
  struct story *story;
  struct debug *debug;
  const struct source *source; /* of the original test */
  struct symbolizer *symbolizer;
  const struct bytes *input;
  bool faults; /* the last call may never return */
};

/* Returns null, or why the calls cannot be written out. */
char *listing_write(const struct subject *subject, listing_t *listing);

void listing_free(listing_t *listing);
