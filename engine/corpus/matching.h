/* Finds the input that each stored case belongs to in today's tests. */
#pragma once

#include "engine/corpus/store.h"
#include "engine/execute/inventory.h"

struct matched_case {
  struct stored_case *stored;
  const struct inventory_item *item; /* null if the case is stale: its input has gone */
};

typedef VEC(struct matched_case) matched_cases_t;

/* A case belongs to the input with its id. Failing that, it belongs to a file or standard input of
 * the same name in the same test, whose content has been edited. The result is in the order of the
 * cases, and points into both arguments. */
matched_cases_t match_cases(const cases_t *cases, const struct inventory *inventory);

/* The target that can run the case now, or null. */
static inline struct target *matched_target(const struct matched_case *matched) {
  return matched->item ? matched->item->target : NULL;
}
