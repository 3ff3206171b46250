/* The seeded generator behind every random choice: a Weyl sequence through a wide multiply. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct rng {
  uint64_t state;
};

static inline uint64_t rng_next(struct rng *rng) {
  rng->state += UINT64_C(0xa0761d6478bd642f);
  unsigned __int128 product =
      (unsigned __int128)rng->state * (rng->state ^ UINT64_C(0xe7037ed1a0b428db));
  return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* In [0, limit); 0 for a limit of 0. */
static inline uint64_t rng_below(struct rng *rng, uint64_t limit) {
  return (uint64_t)((unsigned __int128)rng_next(rng) * limit >> 64);
}

static inline bool rng_one_in(struct rng *rng, uint64_t n) { return rng_below(rng, n) == 0; }
