#include "engine/corpus/feedback.h"

#include "support/hash.h"
#include "support/tuning.h"

#include <string.h>

struct feedback feedback_create(uint32_t site_count) {
  return (struct feedback){site_count,
                           xcalloc(site_count, 1),
                           xcalloc(site_count, sizeof(uint16_t)),
                           xcalloc(FEEDBACK_CONTEXT_BYTES, 1),
                           {0}};
}

void feedback_free(struct feedback *feedback) {
  free(feedback->seen);
  free(feedback->tries);
  free(feedback->contexts);
  bytes_free(&feedback->covered);
}

void feedback_copy(struct feedback *copy, const struct feedback *original) {
  memcpy(copy->seen, original->seen, original->site_count);
  memcpy(copy->tries, original->tries, original->site_count * sizeof *copy->tries);
  memcpy(copy->contexts, original->contexts, FEEDBACK_CONTEXT_BYTES);
  copy->covered.size = 0;
  bytes_append(&copy->covered, bytes_text(&original->covered), original->covered.size);
}

static void merge_bits(uint8_t *restrict into, const uint8_t *restrict from, size_t size) {
  for (size_t i = 0; i < size; i++)
    into[i] |= from[i];
}

void feedback_merge(struct feedback *into, const struct feedback *from) {
  merge_bits(into->seen, from->seen, into->site_count);
  merge_bits(into->contexts, from->contexts, FEEDBACK_CONTEXT_BYTES);
  merge_bits(into->covered.data, from->covered.data, into->covered.size);
  for (uint32_t i = 0; i < into->site_count; i++)
    if (from->tries[i] > into->tries[i]) into->tries[i] = from->tries[i];
}

bool feedback_first_time(struct feedback *feedback, uint64_t context) {
  uint8_t *byte = &feedback->contexts[context / 8 % FEEDBACK_CONTEXT_BYTES], bit = 1 << context % 8;
  bool first = !(*byte & bit);
  *byte |= bit;
  return first;
}

bool feedback_has_try(struct feedback *feedback, uint64_t context, unsigned tries) {
  for (unsigned i = 0; i < tries; i++)
    if (feedback_first_time(feedback, hash_number(context, hash_number(i, 0)))) return true;
  return false;
}

bool feedback_knows(const struct feedback *feedback, uint64_t context) {
  return feedback->contexts[context / 8 % FEEDBACK_CONTEXT_BYTES] & 1 << context % 8;
}

struct novelty feedback_add_hits(struct feedback *feedback, const struct hit *hits, size_t count) {
  struct novelty novelty = {.first_site = SITE_UNKNOWN};
  for (size_t i = 0; i < count; i++) {
    const struct hit *hit = &hits[i];
    if (hit->site >= feedback->site_count) continue;
    uint8_t *seen = &feedback->seen[hit->site];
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
