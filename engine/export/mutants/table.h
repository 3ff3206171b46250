/* The library's mutants, each once however many programs have a copy, and what is known of each. */
#pragma once

#include "engine/export/goals.h"

enum suite_fate { SUITE_UNTRIED, SUITE_KILLS, SUITE_MISSES };

struct mutant {
  uint64_t key;
  uint32_t site;     /* of one copy */
  uint32_t function; /* a number from 1 */
  bool hangs;
  uint8_t fate; /* enum suite_fate */
};

/* One program's copy of a mutant. */
struct mutant_copy {
  uint32_t mutant; /* an index */
  uint32_t site;
};

typedef VEC(struct mutant_copy) mutant_copies_t;

struct mutant_table {
  VEC(struct mutant) all; /* in the order of their keys */
  uint32_t site_count, function_count;
  uint32_t *numbers, *functions; /* for each site */
};

/* The index of the site's mutant plus 1; or 0. */
static inline uint32_t mutant_table_number(const struct mutant_table *table, uint32_t site) {
  return site < table->site_count ? table->numbers[site] : 0;
}

/* The number of the function that any site is in; or 0 if that has no mutant. */
static inline uint32_t mutant_table_function(const struct mutant_table *table, uint32_t site) {
  return site < table->site_count ? table->functions[site] : 0;
}

/* Leaves out the `known` keys. `suite_covered` is not 0 for the sites that the suite has met: it
 * misses all others. */
struct mutant_table mutant_table_create(const struct sites *sites, const struct table *known,
                                        const struct bytes *suite_covered);
void mutant_table_free(struct mutant_table *table);

/* Null if there is none with that key. */
struct mutant *mutant_table_find(const struct mutant_table *table, uint64_t key);

/* Those that a run in MODE_COVERAGE has met, in the table's order, each once. */
mutant_copies_t mutants_met(const struct mutant_table *table, const struct run *run);

/* Whether this is among about `wanted` of the `count` chances that a mutant has, and was not among
 * the `tried`. `chance` names it, in the same way in every export. */
bool mutant_is_due(const struct mutant *mutant, uint64_t chance, uint32_t count, uint32_t tried,
                   uint32_t wanted);
