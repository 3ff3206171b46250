#include "engine/discover/clustering.h"
#include "engine/execute/input_kinds.h"
#include "tests/engine/unit.h"

static const struct invocation invocation = {0};

/* A literal that one function reads, and that passes one site. */
static struct probe literal(uint64_t key, uint64_t path, uint64_t site) {
  struct input input = {&invocation,
                        input_kind_named("literal"),
                        .key = key,
                        .id = key,
                        .file = xstrdup("t.c"),
                        .origin = xstrdup("t.c:1"),
                        .format = {.element_size = 1}};
  struct probe probe = {target_create(xmemdup(&input, sizeof input), false), .path = path,
                        .context = path};
  VEC_PUSH(&probe.sites, site);
  return probe;
}

static const struct inventory_item *add(struct clustering *clustering,
                                        const struct inventory *inventory, struct probe probe) {
  probes_t probes = {0};
  VEC_PUSH(&probes, probe);
  clustering_add(clustering, &probes);
  return &inventory->items.items[inventory->items.count - 1];
}

TEST(late_inputs_join_the_clusters_that_are_there) {
  struct inventory inventory = {0};
  struct clustering *clustering = clustering_create(&inventory, 1, 1);
  add(clustering, &inventory, literal(1, 1, 1));
  for (uint64_t key = 2; key <= USUAL_CLUSTERS; key++)
    assert_true(inventory_is_representative(add(clustering, &inventory, literal(key, key, 1))));
  const struct target *second = inventory.items.items[1].own;
  assert_ptr_equal(add(clustering, &inventory, literal(1001, 2, 1))->target, second);
  /* There is no more room, but for one that reaches new code. */
  assert_false(inventory_is_representative(add(clustering, &inventory, literal(1002, 1002, 1))));
  assert_true(inventory_is_representative(add(clustering, &inventory, literal(1003, 1003, 2))));
  targets_t targets = inventory_targets(&inventory);
  assert_int_equal(targets.count, USUAL_CLUSTERS + 1);
  VEC_FREE(&targets);
  clustering_destroy(clustering);
  inventory_free(&inventory);
}

TEST(a_late_repeat_of_a_skipped_input_is_skipped) {
  struct inventory inventory = {0};
  struct clustering *clustering = clustering_create(&inventory, 1, 1);
  struct target *first = add(clustering, &inventory, literal(1, 1, 1))->own;
  inventory_skip_targets(&inventory, &(targets_t){&first, 1, 0},
                         xmemdup(&(struct skip){SKIP_FLAKY, NULL}, sizeof(struct skip)), true);
  const struct inventory_item *repeat = add(clustering, &inventory, literal(1, 1, 1));
  assert_true(repeat->is_repeat && !repeat->target && repeat->skip.reason == SKIP_FLAKY);
  clustering_destroy(clustering);
  inventory_free(&inventory);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(late_inputs_join_the_clusters_that_are_there),
                                     cmocka_unit_test(a_late_repeat_of_a_skipped_input_is_skipped)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
