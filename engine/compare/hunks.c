#include "engine/compare/hunks.h"

#include "support/files.h"
#include "support/hash.h"

static int by_number(const void *a, const void *b) {
  return (*(const uint32_t *)a > *(const uint32_t *)b) -
         (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void add_hunks(struct hunks *hunks, const struct changed_file *file,
                      const struct table *starts) {
  line_numbers_t lines = {0};
  VEC_EACH (line, &file->lines)
    VEC_PUSH(&lines, *line);
  VEC_EACH (line, &file->cuts)
    VEC_PUSH(&lines, *line);
  VEC_SORT(&lines, by_number);
  VEC_EACH (line, &lines) {
    if (line > lines.items && *line <= line[-1] + !table_get(starts, *line))
      hunks->all.items[hunks->all.count - 1].last = *line;
    else
      VEC_PUSH(&hunks->all, (struct hunk){file->path, *line, *line, NULL});
  }
  VEC_FREE(&lines);
}

static void mark(struct hunks *hunks, size_t index, const struct sites *sites,
                 const site_list_t *in_file) {
  struct hunk *hunk = &hunks->all.items[index];
  uint32_t start = 0, entry = 0;
  VEC_EACH (number, in_file) {
    const struct site_info *site = sites_at(sites, *number);
    if (site->line > hunk->first) continue;
    if (site->line > start) start = site->line;
    if (site->kind != SITE_ENTRY || site->line <= entry) continue;
    entry = site->line;
    hunk->function = site->function;
  }
  VEC_EACH (number, in_file) {
    uint32_t line = sites_at(sites, *number)->line;
    if (line >= start && line <= hunk->last) hunks->marked[*number] |= hunk_bit(index);
  }
}

struct hunks hunks_find(const struct base *base, const struct changes *changes,
                        const struct sites *sites, const char *root) {
  struct hunks hunks = {.site_count = sites_count(sites)};
  hunks.marked = xcalloc(hunks.site_count + 1, sizeof *hunks.marked);
  VEC_EACH (file, &changes->files) {
    char *path = path_absolute(root, file->path);
    bool is_compared = table_get(&base->changed_files, hash_text(path, 0));
    site_list_t in_file = {0};
    struct table starts = {0}; /* the first lines of functions */
    for (uint32_t i = 0; is_compared && i < hunks.site_count; i++) {
      const struct site_info *site = sites_at(sites, i);
      if (!site->has_counter || site->role != ROLE_LIBRARY || strcmp(site->file, path) != 0)
        continue;
      VEC_PUSH(&in_file, i);
      if (site->kind == SITE_ENTRY) table_add(&starts, site->line);
    }
    free(path);
    size_t first = hunks.all.count;
    if (is_compared) add_hunks(&hunks, file, &starts);
    for (size_t i = first; i < hunks.all.count; i++)
      mark(&hunks, i, sites, &in_file);
    table_free(&starts);
    VEC_FREE(&in_file);
  }
  return hunks;
}

void hunks_free(struct hunks *hunks) {
  VEC_FREE(&hunks->all);
  free(hunks->marked);
}

hunk_set_t hunks_reached(const struct hunks *hunks, const struct run *run) {
  hunk_set_t set = 0;
  for (uint32_t i = 0; i < run->hit_count; i++)
    set |= hunks_of_site(hunks, run->hits[i].site);
  return set;
}

hunk_set_t hunks_in_function(const struct hunks *hunks, const char *linkage_name) {
  hunk_set_t set = 0;
  VEC_EACH (hunk, &hunks->all)
    if (hunk->function && strcmp(hunk->function, linkage_name) == 0)
      set |= hunk_bit(hunk - hunks->all.items);
  return set;
}

hunk_set_t hunks_all(const struct hunks *hunks) {
  return hunks->all.count >= HUNK_BITS ? UINT64_MAX : ((hunk_set_t)1 << hunks->all.count) - 1;
}

const struct hunk *hunks_first(const struct hunks *hunks, hunk_set_t set) {
  return hunks->all.count ? &hunks->all.items[set ? __builtin_ctzll(set) : 0] : NULL;
}
