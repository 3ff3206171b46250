/* The inventory lists every input that was found, each with the target that runs its candidates or
 * with the reason that it is skipped. Inputs that behave alike form a cluster: they share the
 * target of one of them, the representative. */
#pragma once

#include "engine/execute/target.h"

struct inventory_item {
  struct input *input;
  struct target *target; /* null if the input is skipped */
  struct skip skip;
};

/* It owns the inputs and the targets. */
struct inventory {
  VEC(struct inventory_item) items; /* in the order of the tests */
  targets_t targets;                /* also those that are no longer used */
};

static inline bool inventory_is_representative(const struct inventory_item *item) {
  return item->target && item->target->input == item->input;
}

/* The targets that are in use, in order. The caller frees the list. */
targets_t inventory_targets(const struct inventory *inventory);

/* Skips the clusters of those `targets` that have a reason in `skips`, one for each. Frees those.
 */
void inventory_skip_targets(struct inventory *inventory, const targets_t *targets,
                            struct skip *skips);

void inventory_free(struct inventory *inventory);
