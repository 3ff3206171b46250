/* The observables that a function of the library has in both revisions, for the runtime to read,
 * and what reports need to show them. */
#pragma once

#include "engine/compare/layouts.h"
#include "engine/debuginfo/debuginfo.h"
#include "engine/debuginfo/sites.h"

struct known_function {
  const char *linkage_name;
  const struct function *function; /* today's; null if it has no debug information */
};

struct observables {
  struct observable_table *table;
  VEC(struct named_observable) today; /* by their indexes in the table */
  VEC(struct known_function) functions;
  struct table function_of; /* for a callee, an index in those, plus 1 */
  struct debuginfo *debuginfo;
};

/* `sites` are today's, of a variant that has an entry for every function. */
struct observables observables_create(const struct base *base, const struct sites *sites);
void observables_free(struct observables *observables);

/* Null if the callee is not known. */
const struct known_function *observables_function(const struct observables *observables,
                                                  uint32_t callee);
