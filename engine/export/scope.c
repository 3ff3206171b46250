#include "engine/export/scope.h"

#include "support/files.h"
#include "support/hash.h"

#include <string.h>

/* The function that a line is in is taken to be the last that starts by then. Returns a hash of
 * where it starts, or 0. */
static uint64_t function_at(const struct export_plan *plan, const char *file, uint32_t line) {
  const struct sites *sites = plan->options->sites.of[VARIANT_COVERAGE];
  const struct site_info *last = NULL;
  char *path = path_absolute(plan->options->root, file);
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind == SITE_ENTRY && site->line <= line && (!last || site->line > last->line) &&
        strcmp(site->file, path) == 0)
      last = site;
  }
  free(path);
  return last ? hash_number(last->line, hash_text(last->file, 0)) : 0;
}

void scope_restrict(struct export_plan *plan, const struct changes *changes) {
  const struct sites *sites = plan->options->sites.of[VARIANT_COVERAGE];
  struct table starts = {0}, functions = {0};
  VEC_EACH (file, &changes->files) {
    VEC_EACH (line, &file->lines)
      table_add(&starts, function_at(plan, file->path, *line));
    VEC_EACH (line, &file->cuts)
      table_add(&starts, function_at(plan, file->path, *line - 1));
  }
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind == SITE_ENTRY &&
        table_get(&starts, hash_number(site->line, hash_text(site->file, 0))))
      table_add(&functions, hash_text(site->function, hash_text(site->file, 0)));
  }
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (!table_get(&functions, hash_text(site->function, hash_text(site->file, 0))))
      plan_leave_out(plan, i);
  }
  VEC_EACH (exported, &plan->cases) {
    size_t kept = 0;
    VEC_EACH (goal, &exported->goals)
      if (!table_get(&plan->known, goal->key)) exported->goals.items[kept++] = *goal;
    exported->goals.count = kept;
    uint64_t start =
        exported->place.file ? function_at(plan, exported->place.file, exported->place.line) : 0;
    /* A finding that is mended has no place, but its case reaches the code that mends it. */
    bool is_inside = exported->place.file ? start && table_get(&starts, start) : kept;
    if (exported->stored->finding && !exported->committed && !is_inside)
      exported->chosen = false, exported->is_spent = true;
  }
  table_free(&starts);
  table_free(&functions);
}
