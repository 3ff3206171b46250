/* An entry is worth more work if it passes sites that few others do. */
#pragma once

#include "support/tuning.h"

/* For the sites that were rarest when the entry was added, where the corpus counts its entries. */
struct rarity {
  const uint32_t *counts[ENTRY_RARE_SITES];
};

/* Counts the entry at one of its sites. */
void rarity_add(struct rarity *rarity, uint32_t *count);

/* 1 for each of those sites that the entry alone passes, a half if one other does, and so on. */
double rarity_value(const struct rarity *rarity);
