#include "engine/search/obstacles.h"

#include "engine/judge/symbolizer.h"
#include "support/hash.h"

enum { MAX_REPORTED = 50 };

void obstacles_add_loss(struct obstacles *obstacles, struct loss loss) {
  uint64_t *index = table_at(&obstacles->loss_of, (uint64_t)loss.site << 32 | loss.cause);
  if (!*index) {
    VEC_PUSH(&obstacles->losses, (struct loss){loss.site, loss.cause, 0});
    *index = obstacles->losses.count;
  }
  uint32_t *count = &obstacles->losses.items[*index - 1].count;
  *count = loss.count < UINT32_MAX - *count ? *count + loss.count : UINT32_MAX;
}

struct tally_by_line {
  const struct workspace *workspace;
  blockers_t list;
  struct table index_of;
};

static void add(struct tally_by_line *tally, uint32_t number, const char *cause, uint64_t count) {
  static const struct site_info unknown = {.file = "", .function = "??"};
  const struct site_info *site = sites_at(tally->workspace->sites[VARIANT_INSTRUMENTED], number);
  if (!site) site = &unknown;
  if (site->role == ROLE_TEST || site->role == ROLE_FRAMEWORK) return;
  uint64_t *index = table_at(&tally->index_of, hash_text(site->file, hash_text(cause, site->line)));
  if (!*index) {
    char *file = *site->file ? xstrdup(workspace_shown_path(tally->workspace, site->file)) : NULL;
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

/* Sorts and cuts the list, and makes ready for another. */
static blockers_t take_worst(struct tally_by_line *tally) {
  blockers_t list = tally->list;
  VEC_SORT(&list, worst_first);
  for (; list.count > MAX_REPORTED; list.count--) {
    struct blocker *last = &list.items[list.count - 1];
    free(last->place.function);
    free(last->place.file);
    free(last->cause);
  }
  tally->list = (blockers_t){0};
  table_free(&tally->index_of);
  return list;
}

void obstacles_report(const struct obstacles *obstacles, const struct corpus *corpus,
                      const struct workspace *workspace, struct results *results) {
  static const char *const causes[] = {
#define LOSS(name, text) text,
#include "protocol/losses.def"
#undef LOSS
  };
  struct tally_by_line tally = {.workspace = workspace};
  VEC_EACH (loss, &obstacles->losses)
    add(&tally, loss->site, causes[loss->cause], loss->count);
  results->losses = take_worst(&tally);

  VEC_EACH (resistance, &corpus->resistances) {
    if (corpus->knowledge.seen[resistance->site]) continue;
    const struct site_info *site =
        sites_at(workspace->sites[VARIANT_INSTRUMENTED], resistance->site);
    if (site->counted && site->role == ROLE_LIBRARY)
      add(&tally, resistance->site,
          resistance->insisted ? "no answer that keeps the path, even with more effort"
                               : "no quick answer that keeps the path",
          resistance->count);
  }
  results->hard_branches = take_worst(&tally);
}

void obstacles_free(struct obstacles *obstacles) {
  VEC_FREE(&obstacles->losses);
  table_free(&obstacles->loss_of);
}
