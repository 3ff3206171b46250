#include "engine/execute/whole_runs.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

const struct input_kind whole_run_kind = {.name = "run"};

/* Arguments are left out, since they may name temporary files. A script's later starts of one
 * program are told apart by their order. */
static uint64_t unused_id(const struct invocation *invocation, struct table *ids) {
  uint64_t id = hash_text(path_name(invocation->program),
                          hash_text(invocation->test, hash_text(whole_run_kind.name, 0)));
  return hash_number(++*table_at(ids, id), id);
}

void whole_runs_add(struct inventory *inventory, const invocations_t *invocations, size_t first) {
  struct table ids = {0};
  VEC_EACH (item, invocations) {
    const struct invocation *invocation = *item;
    /* With the key 0, a run from the start waits for no input. */
    struct input input = {.invocation = invocation,
                          .kind = &whole_run_kind,
                          .id = unused_id(invocation, &ids),
                          .format = {.element_size = 1}};
    if (item < invocations->items + first ||
        (invocation->skip_reason && invocation->skip_reason != SKIP_TEST_FAILS))
      continue;
    input.file = xstrdup(invocation->program);
    input.origin = xstrdup(path_name(invocation->program));
    struct target *target = target_create(xmemdup(&input, sizeof input), true);
    VEC_PUSH(&inventory->targets, target);
    VEC_PUSH(&inventory->whole_runs,
             (struct inventory_item){target->input, .own = target, .target = target});
  }
  table_free(&ids);
}
