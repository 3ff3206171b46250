/* The library's mutants, each once however many programs have a copy, and what is known of each. */
#pragma once

#include "engine/export/goals.h"

enum suite_fate { SUITE_UNTRIED, SUITE_KILLS, SUITE_MISSES };

struct mutant {
  uint64_t key;
  bool is_met_by_suite;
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
  VEC(uint32_t) of_site;  /* an index plus 1, or 0 */
};

/* Leaves out the `known` keys. `suite_covered` is not 0 for the sites that the suite has met. */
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
