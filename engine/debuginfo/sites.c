#include "engine/debuginfo/sites.h"

#include "protocol/fork_server.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

#include <pthread.h>
#include <stdatomic.h>

struct sites {
  pthread_mutex_t lock;
  struct site_info *all; /* room for MAX_SITES, so that it never moves */
  atomic_uint count;
  struct table modules, functions; /* each gives a site plus 1 */
  VEC(char *) names;
};

struct sites *sites_create(void) {
  struct sites *sites = xcalloc(1, sizeof *sites);
  pthread_mutex_init(&sites->lock, NULL);
  sites->all = xcalloc(MAX_SITES, sizeof *sites->all);
  return sites;
}

void sites_destroy(struct sites *sites) {
  VEC_EACH (names, &sites->names)
    free(*names);
  VEC_FREE(&sites->names);
  table_free(&sites->modules);
  table_free(&sites->functions);
  pthread_mutex_destroy(&sites->lock);
  free(sites->all);
  free(sites);
}

static uint64_t function_key(const char *file, const char *function) {
  return hash_text(function, hash_text(file, 0));
}

static struct site read_site(const uint8_t *table, uint32_t index) {
  struct site site;
  memcpy(&site, table + index * sizeof site, sizeof site);
  return site;
}

/* It is the same in every copy of the function, in every checkout, and after edits elsewhere.
 * `earlier` counts the module's sites of each function. */
static uint64_t hash_of_switch(const struct site_info *site, struct table *earlier) {
  uint64_t function = hash_number(site->kind, function_key(path_name(site->file), site->function));
  return hash_number((*table_at(earlier, function))++, function);
}

static uint32_t append(struct sites *sites, const struct module_header *header,
                       const uint8_t *table) {
  uint32_t first = sites->count;
  char *names = xmemdup(table + header->site_count * sizeof(struct site), header->names_size);
  VEC_PUSH(&sites->names, names);
  /* Hashes steer the search, in which words, boundaries and mutants have no part. */
  uint32_t searched = header->site_count;
  while (searched && read_site(table, searched - 1).kind >= SITE_WORD)
    searched--;
  struct table earlier = {0};
  for (uint32_t i = 0; i < header->site_count; i++) {
    struct site site = read_site(table, i);
    struct site_info *info = &sites->all[first + i];
    *info = (struct site_info){.file = site.file < header->names_size ? names + site.file : "",
                               .function =
                                   site.function < header->names_size ? names + site.function : "",
                               .line = site.line,
                               .behind = site.kind == SITE_MUTANT ? 0 : site.behind,
                               .guard = site.kind == SITE_MUTANT ? site.guard : 0,
                               .kind = site.kind,
                               .role = site.role,
                               .has_counter = i < header->counter_count,
                               .detail = site.detail};
    info->hash = site_has_switch(site.kind) ? hash_of_switch(info, &earlier)
                                            : hash_number(i, hash_text(info->function, searched));
    if (site.kind != SITE_ENTRY) continue;
    uint64_t function = function_key(info->file, info->function);
    *table_at(&sites->functions, function) = first + i + 1;
    uint64_t *any = table_at(&sites->functions, function_key(info->file, ""));
    if (!*any) *any = first + i + 1;
  }
  table_free(&earlier);
  sites->count = first + header->site_count;
  return first;
}

uint32_t sites_add(struct sites *sites, const struct bytes *description) {
  struct module_header header;
  if (description->size < sizeof header) return SITE_UNKNOWN;
  memcpy(&header, description->data, sizeof header);
  if (header.counter_count > header.site_count ||
      description->size !=
          sizeof header + header.site_count * sizeof(struct site) + header.names_size)
    return SITE_UNKNOWN;
  pthread_mutex_lock(&sites->lock);
  uint64_t *known = table_at(&sites->modules, header.id);
  if (!*known && header.site_count < MAX_SITES - sites->count)
    *known = append(sites, &header, description->data + sizeof header) + 1;
  uint32_t first = *known ? (uint32_t)*known - 1 : SITE_UNKNOWN;
  pthread_mutex_unlock(&sites->lock);
  return first;
}

uint32_t sites_count(const struct sites *sites) { return sites->count; }

const struct site_info *sites_at(const struct sites *sites, uint32_t site) {
  return site < sites->count ? &sites->all[site] : NULL;
}

const struct site_info *sites_function(struct sites *sites, const char *file,
                                       const char *function) {
  pthread_mutex_lock(&sites->lock);
  uint64_t found = table_get(&sites->functions, function_key(file, function));
  if (!found) found = table_get(&sites->functions, function_key(file, ""));
  pthread_mutex_unlock(&sites->lock);
  return found ? &sites->all[found - 1] : NULL;
}
