#include "engine/corpus/proximity.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

typedef VEC(const struct site_info *) site_list;

static int by_line(const void *a, const void *b) {
  const struct site_info *x = *(const struct site_info *const *)a,
                         *y = *(const struct site_info *const *)b;
  return (x->line > y->line) - (x->line < y->line);
}

static uint64_t function_key(const struct site_info *site) {
  return hash_text(site->function, hash_text(site->file, 0));
}

/* A line belongs to the last function that starts at or before it. */
static void mark_functions(const site_list *entries, const line_numbers_t *lines,
                           struct table *changed) {
  size_t next = 0;
  VEC_EACH (line, lines) {
    while (next < entries->count && entries->items[next]->line <= *line)
      next++;
    for (size_t i = next; i > 0 && entries->items[i - 1]->line == entries->items[next - 1]->line;
         i--)
      table_add(changed, function_key(entries->items[i - 1]));
  }
}

enum proximity *proximity_of_sites(struct site_tables sites, const char *root,
                                   const struct changes *changes, uint32_t site_count) {
  /* Only an unoptimised variant has an entry for every function. */
  const struct sites *unoptimised = sites.of[VARIANT_COVERAGE];
  struct table changed = {0}; /* files and functions */
  VEC_EACH (file, &changes->files) {
    site_list entries = {0};
    for (uint32_t i = 0; i < sites_count(unoptimised); i++) {
      const struct site_info *site = sites_at(unoptimised, i);
      if (site->kind == SITE_ENTRY && site->role == ROLE_LIBRARY &&
          strcmp(path_shown(root, site->file), file->path) == 0)
        VEC_PUSH(&entries, site);
    }
    if (entries.count) table_add(&changed, hash_text(entries.items[0]->file, 0));
    VEC_SORT(&entries, by_line);
    mark_functions(&entries, &file->lines, &changed);
    mark_functions(&entries, &file->cuts, &changed);
    VEC_FREE(&entries);
  }
  enum proximity *proximity = xcalloc(site_count, sizeof *proximity);
  for (uint32_t i = 0; changed.count && i < site_count; i++) {
    const struct site_info *site = sites_at(sites.of[VARIANT_INSTRUMENTED], i);
    if (table_get(&changed, hash_text(site->file, 0)))
      proximity[i] = table_get(&changed, function_key(site)) ? PROXIMITY_FUNCTION : PROXIMITY_FILE;
  }
  table_free(&changed);
  return proximity;
}
