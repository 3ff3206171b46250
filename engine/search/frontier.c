#include "engine/search/frontier.h"

#include "support/hash.h"

#include <math.h>

/* A branch's directions are numbered in a row. 0 unless `other` is an untaken one of the site's. */
static uint32_t behind_other(const struct corpus *corpus, const struct sites *sites, uint32_t site,
                             uint32_t other) {
  if (other >= corpus->feedback.site_count || corpus->feedback.seen[other]) return 0;
  const struct site_info *taken = sites_at(sites, site), *untaken = sites_at(sites, other);
  bool is_beside = untaken->has_counter && untaken->role == ROLE_LIBRARY &&
                   untaken->kind == SITE_DIRECTION && taken->kind == SITE_DIRECTION &&
                   untaken->line == taken->line && untaken->file == taken->file;
  return is_beside ? 1 + untaken->behind : 0;
}

static void list_places(struct frontier *frontier, const struct corpus *corpus,
                        const struct sites *sites) {
  frontier->places.count = 0;
  frontier->directions = corpus->directions;
  for (uint32_t site = 0; site < corpus->feedback.site_count; site++) {
    if (!corpus->cheapest[site]) continue;
    uint32_t behind =
        behind_other(corpus, sites, site, site - 1) + behind_other(corpus, sites, site, site + 1);
    const struct site_info *info = sites_at(sites, site);
    if (behind)
      VEC_PUSH(
          &frontier->places,
          (struct frontier_place){site, behind, hash_number(info->line, (uintptr_t)info->file)});
  }
}

uint32_t frontier_next(struct frontier *frontier, const struct corpus *corpus,
                       const struct queue *queue, const struct sites *sites) {
  if (frontier->directions != corpus->directions) list_places(frontier, corpus, sites);
  const struct frontier_place *best = NULL;
  double best_score = 0;
  VEC_EACH (place, &frontier->places) {
    if (corpus->cheapest[place->site]->target != queue->target) continue;
    double turns = (1.0 + (double)table_get(&frontier->turns, place->line)) *
                   (1.0 + (double)table_get(&frontier->turns, place->site));
    double score = sqrt((double)place->behind / corpus->entries_at[place->site]) / turns *
                   proximity_weight(corpus->proximity[place->site]);
    if (!best || score > best_score ||
        (score == best_score &&
         sites_at(sites, place->site)->hash < sites_at(sites, best->site)->hash))
      best = place, best_score = score;
  }
  if (!best) return SITE_UNKNOWN;
  ++*table_at(&frontier->turns, best->line);
  ++*table_at(&frontier->turns, best->site);
  return best->site;
}

void frontier_free(struct frontier *frontier) {
  VEC_FREE(&frontier->places);
  table_free(&frontier->turns);
}
