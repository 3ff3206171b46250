/* A failure is one of the library's allocations or I/O calls that is made to fail. It is part of a
 * program, beside the input's bytes. A policy is how a library reacts to failures. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum failure_way {
  FAILURE_ONCE,
  FAILURE_PERSISTS, /* so do all later ones of its kind, until the test's call ends */
  FAILURE_SHORT,    /* a read or a write does half of what it is asked to */
};

extern const char *const failure_way_names[]; /* as stored, ending in null */

/* All zero is none. */
struct failure {
  uint64_t place;      /* a hash of the call's site and context; see protocol/failures.h */
  uint32_t occurrence; /* which of the calls there, from 1 */
  enum failure_way way;
};

static inline bool failure_equal(struct failure a, struct failure b) {
  return a.place == b.place && a.occurrence == b.occurrence && a.way == b.way;
}

/* With no failure it is `seed`, so the ids of other cases do not depend on it. */
uint64_t failure_hash(struct failure failure, uint64_t seed);

enum resource { RESOURCE_MEMORY, RESOURCE_IO, RESOURCE_COUNT };

enum reaction {
  REACTION_RETURNS, /* it checks, and returns an error or gets by */
  REACTION_THROWS,
  REACTION_JUMPS,
  REACTION_ABORTS, /* or exits */
  REACTION_PASSES_BAD_ALLOC,
  REACTION_IGNORES,
  REACTION_COUNT
};

/* At how many of its calls a library has shown each reaction. */
struct policy {
  uint64_t calls[RESOURCE_COUNT][REACTION_COUNT];
  bool catches_bad_alloc;
};

/* What a library's policy must be for a fault after a failure to be its bug. */
enum expectation {
  EXPECTS_NOTHING, /* there was no failure */
  EXPECTS_SOME_CHECK,
  EXPECTS_MOST_HANDLED,
};

struct expectations {
  enum expectation expectation;
  enum resource resource; /* that failed */
  bool is_bad_alloc;      /* the library let that exception pass */
};

bool policy_handles_most(const struct policy *policy, enum resource resource);
bool policy_meets(const struct policy *policy, struct expectations expectations);
