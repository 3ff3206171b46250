/* The *frontier* is where entries come to a branch with a direction that none has taken. The
 * cheapest entry at such a place is the likeliest to get on, so it has turns of its own. */
#pragma once

#include "engine/corpus/corpus.h"
#include "engine/debuginfo/sites.h"

struct frontier_place {
  uint32_t site;   /* the direction that is taken */
  uint32_t behind; /* the untaken ones beside it, and those that they lead to */
  uint64_t line;   /* a hash. The copies of an inlined branch count as one, too */
};

/* All zero is an empty one. */
struct frontier {
  VEC(struct frontier_place) places;
  uint64_t directions; /* of the corpus, when those were listed */
  struct table turns;  /* for a line, and for a site */
};

/* Takes the place whose cheapest entry is of that queue, and that has most behind it for the
 * entries that get there and the turns that it has had. Returns its site, or SITE_UNKNOWN. */
uint32_t frontier_next(struct frontier *frontier, const struct corpus *corpus,
                       const struct queue *queue, const struct sites *sites);

void frontier_free(struct frontier *frontier);
