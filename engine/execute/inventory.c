#include "engine/execute/inventory.h"

#include "support/table.h"

targets_t inventory_targets(const struct inventory *inventory) {
  targets_t targets = {0};
  VEC_EACH (item, &inventory->items)
    if (inventory_is_representative(item)) VEC_PUSH(&targets, item->target);
  return targets;
}

void inventory_skip_targets(struct inventory *inventory, const targets_t *targets,
                            struct skip *skips) {
  struct table skipped = {0}; /* for an input's id, an index plus 1 */
  for (size_t i = 0; i < targets->count; i++)
    if (skips[i].reason) *table_at(&skipped, targets->items[i]->input->id) = i + 1;
  VEC_EACH (item, &inventory->items) {
    uint64_t number = item->target ? table_get(&skipped, item->target->input->id) : 0;
    if (!number) continue;
    skip_set(&item->skip, skips[number - 1].reason, skips[number - 1].detail);
    item->target = NULL;
  }
  for (size_t i = 0; i < targets->count; i++)
    skip_free(&skips[i]);
  free(skips);
  table_free(&skipped);
}

void inventory_free(struct inventory *inventory) {
  VEC_EACH (target, &inventory->targets)
    target_destroy(*target);
  VEC_EACH (item, &inventory->items) {
    input_free(item->input);
    skip_free(&item->skip);
  }
  VEC_FREE(&inventory->targets);
  VEC_FREE(&inventory->items);
}
