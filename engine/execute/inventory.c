#include "engine/execute/inventory.h"

#include "support/table.h"

targets_t inventory_targets(const struct inventory *inventory) {
  targets_t targets = {0};
  VEC_EACH (item, &inventory->items)
    if (inventory_is_representative(item)) VEC_PUSH(&targets, item->target);
  return targets;
}

void inventory_promote(struct inventory_item *item) {
  skip_free(&item->skip);
  *item = (struct inventory_item){item->input, item->own, .target = item->own};
}

targets_t inventory_skip_targets(struct inventory *inventory, const targets_t *targets,
                                 struct skip *skips, bool whole_clusters) {
  struct table skipped = {0}; /* for an input's id, an index plus 1 */
  for (size_t i = 0; i < targets->count; i++)
    if (skips[i].reason) *table_at(&skipped, targets->items[i]->input->id) = i + 1;
  struct target **successors = xcalloc(targets->count, sizeof(struct target *));
  targets_t added = {0};
  VEC_EACH (item, &inventory->items) {
    uint64_t number = item->target ? table_get(&skipped, item->target->input->id) : 0;
    if (!number) continue;
    if (whole_clusters || item->input->key == item->target->input->key) {
      skip_set(&item->skip, skips[number - 1].reason, skips[number - 1].detail);
      item->own = item->target = NULL;
    } else if (successors[number - 1]) {
      item->target = successors[number - 1];
    } else {
      inventory_promote(item);
      VEC_PUSH(&added, successors[number - 1] = item->own);
    }
  }
  for (size_t i = 0; i < targets->count; i++)
    skip_free(&skips[i]);
  free(skips);
  free((void *)successors);
  table_free(&skipped);
  return added;
}

static int by_rank(const void *a, const void *b) {
  return input_compare_ranks(((const struct inventory_item *)a)->input,
                             ((const struct inventory_item *)b)->input);
}

void inventory_sort(struct inventory *inventory) { VEC_SORT(&inventory->items, by_rank); }

static void items_free(inventory_items_t *items) {
  VEC_EACH (item, items) {
    input_free(item->input);
    skip_free(&item->skip);
  }
  VEC_FREE(items);
}

void inventory_free(struct inventory *inventory) {
  VEC_EACH (target, &inventory->targets)
    target_destroy(*target);
  VEC_FREE(&inventory->targets);
  items_free(&inventory->items);
  items_free(&inventory->no_inputs);
  items_free(&inventory->whole_runs);
}
