/* The coverage feedback: what the search knows of each site. Every task works on a copy taken when
 * it was planned, and the copies are merged in the order of planning, so that no result depends on
 * which thread was faster. */
#pragma once

#include "protocol/fork_server.h"
#include "support/bytes.h"

struct feedback {
  uint32_t site_count;
  uint8_t *seen;        /* the coverage map of protocol/fork_server.h, from verified runs only */
  uint16_t *tries;      /* how many queries have aimed at each site */
  uint8_t *contexts;    /* a bitmap of hashes, for feedback_first_time */
  struct bytes covered; /* as `seen`, for the coverage variant; empty if there is no recount */
};

struct feedback feedback_create(uint32_t site_count);
void feedback_free(struct feedback *feedback);

void feedback_copy(struct feedback *copy, const struct feedback *original);
void feedback_merge(struct feedback *into, const struct feedback *from);

/* For things that are to be tried only once: true the first time that it is given this hash. */
bool feedback_first_time(struct feedback *feedback, uint64_t context);
/* Likewise, but true the first so many times. */
bool feedback_has_try(struct feedback *feedback, uint64_t context, unsigned tries);
/* Whether that has been asked already. */
bool feedback_knows(const struct feedback *feedback, uint64_t context);

struct novelty {
  uint32_t directions; /* sites never passed before */
  uint32_t counts;     /* other sites, passed a new number of times */
  uint32_t first_site; /* one of the new directions, the same in every run */
};

/* Adds the hits of a run that ended normally, and says what is new in them. */
struct novelty feedback_add_hits(struct feedback *feedback, const struct hit *hits, size_t count);
