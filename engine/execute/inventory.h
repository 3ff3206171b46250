/* The inventory lists every input that was found, each with the target that runs its candidates or
 * with the reason that it is skipped. Inputs that behave alike form a cluster: the search uses the
 * target of one of them, the representative. */
#pragma once

#include "engine/execute/target.h"

struct inventory_item {
  struct input *input;
  struct target *own;    /* null if it cannot be run at all. Only those in use are calibrated */
  struct target *target; /* that of its representative; null if the input is skipped */
  struct skip skip;
  /* It is an earlier item's literal, met again in another run of the program and used in the same
   * way. Reports show the two as one. */
  bool is_repeat;
};

typedef VEC(struct inventory_item) inventory_items_t;

/* It owns the inputs and the targets. */
struct inventory {
  inventory_items_t items;      /* in the order of the tests */
  inventory_items_t no_inputs;  /* messages, expected values and the like, each with its reason */
  inventory_items_t whole_runs; /* see whole_runs.h */
  targets_t targets;            /* also those that are not in use */
};

static inline bool inventory_is_representative(const struct inventory_item *item) {
  return item->target && item->target == item->own;
}

/* Takes the item out of its cluster, to be explored by itself. It must have a target of its own. */
void inventory_promote(struct inventory_item *item);

/* The targets that are in use, in order. The caller frees the list. */
targets_t inventory_targets(const struct inventory *inventory);

/* Skips those `targets` that have a reason in `skips`, one for each, and frees the skips. Their
 * clusters get other representatives, whose targets are returned; or, with `whole_clusters`, are
 * skipped for the same reason. */
targets_t inventory_skip_targets(struct inventory *inventory, const targets_t *targets,
                                 struct skip *skips, bool whole_clusters);

/* Puts items that were added in any order into that of their inputs' ranks. */
void inventory_sort(struct inventory *inventory);

void inventory_free(struct inventory *inventory);
