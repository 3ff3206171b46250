#include "engine/export/mutants/table.h"

#include "support/hash.h"

static int by_key(const void *a, const void *b) {
  uint64_t first = ((const struct mutant *)a)->key, second = ((const struct mutant *)b)->key;
  return (first > second) - (first < second);
}

/* In the order of the mutants, since that of the sites is chance. */
static void number_functions(struct mutant_table *table, const struct sites *sites) {
  struct table numbers = {0};
  VEC_EACH (mutant, &table->all) {
    uint64_t *number = table_at(&numbers, hash_text(sites_at(sites, mutant->site)->function, 0));
    if (!*number) *number = ++table->function_count;
    mutant->function = *number;
  }
  for (uint32_t site = 0; site < table->site_count; site++)
    table->functions[site] = table_get(&numbers, hash_text(sites_at(sites, site)->function, 0));
  table_free(&numbers);
}

struct mutant_table mutant_table_create(const struct sites *sites, const struct table *known,
                                        const struct bytes *suite_covered) {
  uint32_t count = sites_count(sites);
  struct mutant_table table = {.site_count = count,
                               .numbers = xcalloc(count + 1, sizeof(uint32_t)),
                               .functions = xcalloc(count + 1, sizeof(uint32_t))};
  struct table seen = {0};
  for (uint32_t site = 0; site < count; site++) {
    uint64_t key = kill_key(sites, site);
    if (key && !table_get(known, key) && table_add(&seen, key))
      VEC_PUSH(&table.all, (struct mutant){key, site, .fate = SUITE_MISSES});
  }
  table_free(&seen);
  VEC_SORT(&table.all, by_key);
  for (uint32_t site = 0; site < count; site++) {
    struct mutant *mutant = mutant_table_find(&table, kill_key(sites, site));
    table.numbers[site] = mutant ? mutant - table.all.items + 1 : 0;
    if (mutant && site < suite_covered->size && suite_covered->data[site])
      mutant->fate = SUITE_UNTRIED;
  }
  number_functions(&table, sites);
  return table;
}

void mutant_table_free(struct mutant_table *table) {
  VEC_FREE(&table->all);
  free(table->numbers);
  free(table->functions);
}

struct mutant *mutant_table_find(const struct mutant_table *table, uint64_t key) {
  return VEC_FIND(&table->all, &(struct mutant){.key = key}, by_key);
}

static int by_mutant(const void *a, const void *b) {
  const struct mutant_copy *first = a, *second = b;
  return (first->mutant > second->mutant) - (first->mutant < second->mutant);
}

mutant_copies_t mutants_met(const struct mutant_table *table, const struct run *run) {
  mutant_copies_t met = {0};
  uint8_t *is_listed = xcalloc(table->all.count + 1, 1);
  for (uint32_t i = 0; i < run->mutant_count + run->boundary_count; i++) {
    uint32_t site = run_switch_at(run, i);
    uint32_t number = mutant_table_number(table, site);
    if (number && !is_listed[number]) VEC_PUSH(&met, (struct mutant_copy){number - 1, site});
    is_listed[number] = true;
  }
  free(is_listed);
  VEC_SORT(&met, by_mutant);
  return met;
}

bool mutant_is_due(const struct mutant *mutant, uint64_t chance, uint32_t count, uint32_t tried,
                   uint32_t wanted) {
  uint32_t rank = hash_number(chance, mutant->key) % count;
  return rank >= tried && rank < wanted;
}
