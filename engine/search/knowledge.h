/* What the search knows of each site. Every task works on a copy taken when it was planned, and the
 * copies are merged in the order of planning, so no result depends on which thread was faster. */
#pragma once

#include "protocol/fork_server.h"
#include "support/bytes.h"

struct knowledge {
  uint32_t site_count;
  uint8_t *seen;        /* as in protocol.h, from fresh processes only */
  uint16_t *tries;      /* queries asked for a site */
  uint8_t *contexts;    /* a bit for each hash of something that has been tried once */
  struct bytes covered; /* as `seen`, for the coverage variant; empty if that is not used */
};

struct knowledge knowledge_create(uint32_t site_count);
void knowledge_free(struct knowledge *knowledge);

void knowledge_copy(struct knowledge *copy, const struct knowledge *original);
void knowledge_merge(struct knowledge *into, const struct knowledge *from);

/* True the first time for a hash. */
bool knowledge_first_time(struct knowledge *knowledge, uint64_t context);

struct novelty {
  uint32_t directions; /* sites never passed before */
  uint32_t counts;     /* other sites, passed a new number of times */
  uint32_t first_site; /* one of the new directions, the same in every run */
};

/* Adds a normal run's hits. */
struct novelty knowledge_add_hits(struct knowledge *knowledge, const struct hit *hits,
                                  size_t count);
