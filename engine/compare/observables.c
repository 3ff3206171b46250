#include "engine/compare/observables.h"

static struct debuginfo *open_modules(const strings_t *paths) {
  named_addresses_t modules = {0};
  VEC_EACH (path, paths)
    VEC_PUSH(&modules, (struct named_address){.name = *path});
  struct debuginfo *debuginfo = debuginfo_open(&modules);
  VEC_FREE(&modules);
  return debuginfo;
}

static const struct named_observable *with_key(const struct function_layout *layout, uint64_t key) {
  VEC_EACH (each, &layout->observables)
    if (each->key == key) return each;
  return NULL;
}

static struct observed_function add_common(struct observables *observables,
                                           const struct function *const functions[REVISION_COUNT],
                                           const struct visible *visible) {
  struct function_layout old = layout_of_function(functions[REVISION_BASE], visible);
  struct function_layout today = layout_of_function(functions[REVISION_TODAY], visible);
  struct observed_function row = {
      .first = observables->today.count,
      .words = {[REVISION_BASE] = old.words, [REVISION_TODAY] = today.words}};
  VEC_EACH (each, &today.observables) {
    const struct named_observable *counterpart = with_key(&old, each->key);
    size_t index = observables->today.count;
    if (!counterpart || index == OBSERVABLES_MAX) continue;
    observables->table->observables[REVISION_BASE][index] = counterpart->observable;
    observables->table->observables[REVISION_TODAY][index] = each->observable;
    VEC_PUSH(&observables->today, *each);
    each->name = NULL;
    row.count++;
  }
  function_layout_free(&today);
  function_layout_free(&old);
  return row;
}

static void add_function(struct observables *observables, const char *linkage_name,
                         struct debuginfo *old, const struct visible *visible) {
  uint32_t own = debuginfo_callee_hash(linkage_name);
  if (table_get(&observables->function_of, own)) return;
  const struct source *anyone = &(struct source){0};
  const struct function *functions[] = {
      [REVISION_BASE] = debuginfo_function(old, anyone, own),
      [REVISION_TODAY] = debuginfo_function(observables->debuginfo, anyone, own)};
  VEC_PUSH(&observables->functions,
           (struct known_function){linkage_name, functions[REVISION_TODAY]});
  struct observed_function row = functions[REVISION_BASE] && functions[REVISION_TODAY]
                                     ? add_common(observables, functions, visible)
                                     : (struct observed_function){0};
  callee_hashes_t callees = debuginfo_callee_hashes(linkage_name);
  VEC_EACH (callee, &callees) {
    *table_at(&observables->function_of, *callee) = observables->functions.count;
    row.callee = *callee;
    if (row.count && 2 * observables->function_of.count < OBSERVED_FUNCTION_SLOTS)
      observables->table->functions[observed_function_slot(observables->table, *callee)] = row;
  }
  VEC_FREE(&callees);
}

struct observables observables_create(const struct base *base, const struct sites *sites) {
  struct observables observables = {xcalloc(1, sizeof *observables.table),
                                    .debuginfo = open_modules(&base->modules[REVISION_TODAY])};
  struct debuginfo *old = open_modules(&base->modules[REVISION_BASE]);
  struct visible visible = visible_read(base);
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind == SITE_ENTRY && site->role == ROLE_LIBRARY)
      add_function(&observables, site->function, old, &visible);
  }
  visible_free(&visible);
  debuginfo_close(old);
  return observables;
}

void observables_free(struct observables *observables) {
  VEC_EACH (each, &observables->today)
    free(each->name);
  VEC_FREE(&observables->today);
  VEC_FREE(&observables->functions);
  table_free(&observables->function_of);
  debuginfo_close(observables->debuginfo);
  free(observables->table);
}

const struct known_function *observables_function(const struct observables *observables,
                                                  uint32_t callee) {
  uint64_t number = table_get(&observables->function_of, callee);
  return number ? &observables->functions.items[number - 1] : NULL;
}
