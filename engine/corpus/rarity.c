#include "engine/corpus/rarity.h"

#include "support/alloc.h"

void rarity_add(struct rarity *rarity, uint32_t *count) {
  ++*count;
  const uint32_t *offered = count;
  for (size_t i = 0; offered && i < COUNT_OF(rarity->counts); i++) {
    const uint32_t *kept = rarity->counts[i];
    if (!kept || *offered < *kept) rarity->counts[i] = offered, offered = kept;
  }
}

double rarity_value(const struct rarity *rarity) {
  double value = 0;
  for (size_t i = 0; i < COUNT_OF(rarity->counts) && rarity->counts[i]; i++)
    value += 1.0 / *rarity->counts[i];
  return value;
}
