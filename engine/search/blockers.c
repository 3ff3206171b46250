#include "engine/search/blockers.h"

#include "engine/debuginfo/symbolizer.h"
#include "protocol/trace.h"
#include "support/files.h"
#include "support/hash.h"

void loss_totals_add(struct loss_totals *totals, struct loss loss) {
  uint64_t *index = table_at(&totals->index_of, (uint64_t)loss.site << 32 | loss.cause);
  if (!*index) {
    VEC_PUSH(&totals->all, (struct loss){loss.site, loss.cause, 0});
    *index = totals->all.count;
  }
  uint32_t *count = &totals->all.items[*index - 1].count;
  *count = loss.count < UINT32_MAX - *count ? *count + loss.count : UINT32_MAX;
}

struct tally_by_line {
  const struct sites *sites;
  const char *root;
  blockers_t list;
  struct table index_of;
};

static void add(struct tally_by_line *tally, uint32_t number, const char *cause, uint64_t count) {
  static const struct site_info unknown = {.file = "", .function = "??"};
  const struct site_info *site = sites_at(tally->sites, number);
  if (!site) site = &unknown;
  if (site->role == ROLE_TEST || site->role == ROLE_FRAMEWORK) return;
  uint64_t *index = table_at(&tally->index_of, hash_text(site->file, hash_text(cause, site->line)));
  if (!*index) {
    char *file = *site->file ? xstrdup(path_shown(tally->root, site->file)) : NULL;
    VEC_PUSH(&tally->list, (struct blocker){{symbolizer_demangle(site->function), file, site->line},
                                            xstrdup(cause),
                                            0});
    *index = tally->list.count;
  }
  tally->list.items[*index - 1].count += count;
}

static int worst_first(const void *a, const void *b) {
  const struct blocker *x = a, *y = b;
  if (x->count != y->count) return x->count > y->count ? -1 : 1;
  int order = strcmp(x->place.function, y->place.function);
  return order ? order : (int)x->place.line - (int)y->place.line;
}

/* Ends the tally, and returns the start of its list, worst first. */
static blockers_t take_worst(struct tally_by_line *tally) {
  blockers_t list = tally->list;
  VEC_SORT(&list, worst_first);
  for (; list.count > MAX_REPORTED_BLOCKERS; list.count--) {
    struct blocker *last = &list.items[list.count - 1];
    free(last->place.function);
    free(last->place.file);
    free(last->cause);
  }
  table_free(&tally->index_of);
  return list;
}

blockers_t blockers_of_losses(const struct loss_totals *totals, const struct sites *sites,
                              const char *root) {
  static const char *const causes[] = {
#define LOSS(name, text) text,
#include "protocol/losses.def"
#undef LOSS
  };
  struct tally_by_line tally = {sites, .root = root};
  VEC_EACH (loss, &totals->all)
    add(&tally, loss->site, causes[loss->cause], loss->count);
  return take_worst(&tally);
}

blockers_t blockers_of_hard_branches(const struct hard_branches *branches,
                                     const struct feedback *feedback, const struct sites *sites,
                                     const char *root) {
  struct tally_by_line tally = {sites, .root = root};
  VEC_EACH (branch, &branches->all) {
    const struct site_info *site = sites_at(sites, branch->site);
    if (!feedback->seen[branch->site] && site->has_counter && site->role == ROLE_LIBRARY)
      add(&tally, branch->site,
          branch->deep_solves ? "no answer that keeps the path, even with more effort"
                              : "no quick answer that keeps the path",
          branch->count);
  }
  return take_worst(&tally);
}

void loss_totals_free(struct loss_totals *totals) {
  VEC_FREE(&totals->all);
  table_free(&totals->index_of);
}
