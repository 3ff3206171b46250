#include "engine/search/hard_branches.h"

#include <math.h>

void hard_branches_add(struct hard_branches *branches, uint32_t site, struct entry *entry,
                       struct trace_window window) {
  uint64_t *index = table_at(&branches->index_of, site);
  if (!*index) {
    VEC_PUSH(&branches->all, (struct hard_branch){.site = site});
    *index = branches->all.count;
  }
  struct hard_branch *branch = &branches->all.items[*index - 1];
  branch->count++;
  if (branch->entry && entry_work(entry) >= 2 * entry_work(branch->entry)) return;
  branch->entry = entry;
  branch->window = window;
}

struct hard_branch *hard_branches_next(const struct hard_branches *branches,
                                       const struct corpus *corpus, const struct sites *sites) {
  struct hard_branch *best = NULL;
  double best_score = 0;
  VEC_EACH (branch, &branches->all) {
    if (corpus->feedback.seen[branch->site]) continue;
    const struct site_info *site = sites_at(sites, branch->site);
    double tried = 1.0 + branch->deep_solves;
    double score = sqrt(site->has_counter && site->role == ROLE_LIBRARY ? 2.0 + site->behind : 1) /
                   (tried * tried) / sqrt(entry_work(branch->entry));
    score *= proximity_weight(corpus->proximity[branch->site]);
    if (score > best_score) best = branch, best_score = score;
  }
  return best;
}

void hard_branches_free(struct hard_branches *branches) {
  VEC_FREE(&branches->all);
  table_free(&branches->index_of);
}
