/* A site is a place in the code that the pass has numbered: a function's entry, a direction of a
 * branch, a side of a comparison's boundary, a mutant, a word, or another line that a trace can
 * name.
 *
 * This table has one variant's sites, from all modules of all programs, under one numbering. Any
 * thread may add modules while others read. The numbers depend on which thread came first, so no
 * choice may depend on their order; a site's hash is the same in every run. */
#pragma once

#include "protocol/module.h"
#include "support/bytes.h"

struct sites;

typedef VEC(uint32_t) site_list_t;

struct site_info {
  const char *file, *function;
  uint64_t hash;
  uint32_t line;
  uint16_t behind, guard;
  uint8_t kind, role;
  bool has_counter; /* a boundary or a mutant has none */
  struct site_detail detail;
};

/* A table for each build variant. */
struct site_tables {
  struct sites *of[VARIANT_COUNT];
};

struct sites *sites_create(void);
void sites_destroy(struct sites *sites);

/* Adds a module from its description in protocol/fork_server.h, unless it is there already. Returns
 * its first site, or SITE_UNKNOWN if the description is damaged or there is no room. */
uint32_t sites_add(struct sites *sites, const struct bytes *description);

uint32_t sites_count(const struct sites *sites);

/* Null for a number that is no site. */
const struct site_info *sites_at(const struct sites *sites, uint32_t site);

/* The entry of a function by its file and linkage name; failing that, of any in the file; or null.
 */
const struct site_info *sites_function(struct sites *sites, const char *file, const char *function);
