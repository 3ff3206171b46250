#include "model/failure.h"

#include "support/hash.h"

const char *const failure_way_names[] = {"once", "from there on", "short", NULL};

uint64_t failure_hash(struct failure failure, uint64_t seed) {
  if (!failure.place) return seed;
  return hash_number(failure.place,
                     hash_number((uint64_t)failure.occurrence << 8 | failure.way, seed));
}

static uint64_t count_handled(const uint64_t *calls) {
  return calls[REACTION_RETURNS] + calls[REACTION_THROWS] + calls[REACTION_JUMPS];
}

/* Many libraries return I/O errors and give up when memory runs out, so allocations are judged by
 * themselves. A library has few I/O calls, so there the allocations that it handles count too. */
bool policy_handles_most(const struct policy *policy, enum resource resource) {
  const uint64_t *calls = policy->calls[resource];
  uint64_t handled = count_handled(calls);
  if (resource == RESOURCE_IO && handled) handled += count_handled(policy->calls[RESOURCE_MEMORY]);
  return handled > calls[REACTION_ABORTS] + calls[REACTION_IGNORES];
}

bool policy_meets(const struct policy *policy, struct expectations expectations) {
  const uint64_t *calls = policy->calls[expectations.resource];
  if (expectations.is_bad_alloc && !policy->catches_bad_alloc) return false;
  if (expectations.expectation == EXPECTS_MOST_HANDLED)
    return policy_handles_most(policy, expectations.resource);
  return expectations.expectation == EXPECTS_NOTHING ||
         count_handled(calls) + calls[REACTION_ABORTS] > 0;
}
