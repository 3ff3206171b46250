#include "engine/search/knowledge.h"

#include "support/alloc.h"

#include <string.h>

enum { CONTEXT_BYTES = 1 << 17 };

struct knowledge knowledge_create(uint32_t site_count) {
  return (struct knowledge){site_count,
                            xcalloc(site_count, 1),
                            xcalloc(site_count, sizeof(uint16_t)),
                            xcalloc(CONTEXT_BYTES, 1),
                            {0}};
}

void knowledge_free(struct knowledge *knowledge) {
  free(knowledge->seen);
  free(knowledge->tries);
  free(knowledge->contexts);
  bytes_free(&knowledge->covered);
}

void knowledge_copy(struct knowledge *copy, const struct knowledge *original) {
  memcpy(copy->seen, original->seen, original->site_count);
  memcpy(copy->tries, original->tries, original->site_count * sizeof *copy->tries);
  memcpy(copy->contexts, original->contexts, CONTEXT_BYTES);
  copy->covered.size = 0;
  bytes_append(&copy->covered, bytes_text(&original->covered), original->covered.size);
}

static void merge_bits(uint8_t *restrict into, const uint8_t *restrict from, size_t size) {
  for (size_t i = 0; i < size; i++)
    into[i] |= from[i];
}

void knowledge_merge(struct knowledge *into, const struct knowledge *from) {
  merge_bits(into->seen, from->seen, into->site_count);
  merge_bits(into->contexts, from->contexts, CONTEXT_BYTES);
  merge_bits(into->covered.data, from->covered.data, into->covered.size);
  for (uint32_t i = 0; i < into->site_count; i++)
    if (from->tries[i] > into->tries[i]) into->tries[i] = from->tries[i];
}

bool knowledge_first_time(struct knowledge *knowledge, uint64_t context) {
  uint8_t *byte = &knowledge->contexts[context / 8 % CONTEXT_BYTES], bit = 1 << context % 8;
  bool first = !(*byte & bit);
  *byte |= bit;
  return first;
}

struct novelty knowledge_add_hits(struct knowledge *knowledge, const struct hit *hits,
                                  size_t count) {
  struct novelty novelty = {.first_site = SITE_UNKNOWN};
  for (const struct hit *hit = hits; hit < hits + count; hit++) {
    if (hit->site >= knowledge->site_count) continue;
    uint8_t *seen = &knowledge->seen[hit->site];
    if (hit->bit & ~*seen & SEEN_NORMAL) {
      if (*seen & SEEN_NORMAL)
        novelty.counts++;
      else if (novelty.directions++ == 0)
        novelty.first_site = hit->site;
    }
    *seen |= hit->bit;
  }
  return novelty;
}
