/* The numbers and texts that stand in changed lines. Where a boundary or a keyword has changed,
 * they are the inputs that tell the two revisions apart. */
#pragma once

#include "support/bytes.h"

struct changed_literals {
  VEC(double) reals;
  VEC(uint64_t) integers; /* characters too */
  VEC(struct bytes) texts;
};

/* Adds those of the lines that only one of two versions of a file has. */
void changed_literals_add(struct changed_literals *literals, const char *before, const char *after);
void changed_literals_free(struct changed_literals *literals);
