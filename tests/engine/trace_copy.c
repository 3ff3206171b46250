#include "engine/execute/trace_copy.h"
#include "support/rng.h"
#include "tests/engine/unit.h"

#include <string.h>

static const uint8_t input[4] = {1, 2, 3, 4};

/* input[2] == 7, which is false. */
static void write_trace(struct trace *trace) {
  trace->header = (struct trace_header){.node_count = 4, .branch_count = 1, .freeze_count = 1};
  trace->nodes[1] = (struct node){.op = OP_INPUT, .width = 8, .arg = {2}, .value = 3};
  trace->nodes[2] = (struct node){.op = OP_CONST, .width = 8, .value = 7};
  trace->nodes[3] = (struct node){.op = OP_EQ, .width = 1, .arg = {1, 2}};
  trace->branches[0] = (struct branch){.label = 3, .kind = BRANCH_IF};
  trace->freezes[0] = (struct freeze){0, 4, FREEZE_PATH, false};
}

TEST(what_follows_a_bad_node_is_left_out) {
  struct trace *trace = xcalloc(1, sizeof *trace);
  struct trace_copy copy = {0};
  write_trace(trace);
  trace_copy_load(&copy, trace, sizeof input);
  assert_true(copy.exprs.count == 4 && copy.branches.count == 1 && copy.freezes.count == 1);
  trace_copy_load(&copy, trace, 2);
  assert_true(copy.exprs.count == 1 && copy.branches.count == 0 && copy.freezes.count == 0);
  trace->nodes[3].arg[1] = 3;
  trace_copy_load(&copy, trace, sizeof input);
  assert_true(copy.exprs.count == 3 && copy.branches.count == 0);
  trace_copy_free(&copy);
  free(trace);
}

TEST(a_scribbled_trace_can_be_evaluated) {
  struct trace *trace = xcalloc(1, sizeof *trace);
  struct trace_copy copy = {0};
  struct rng rng = {1};
  for (int round = 0; round < 20000; round++) {
    write_trace(trace);
    ((uint8_t *)&trace->nodes[1])[rng_below(&rng, 3 * sizeof(struct node))] = rng_below(&rng, 70);
    ((uint8_t *)trace->branches)[rng_below(&rng, sizeof(struct branch))] = rng_below(&rng, 8);
    if (round == 0) memset(&trace->header, 0xff, sizeof trace->header);
    trace_copy_load(&copy, trace, sizeof input);
    uint64_t values[4] = {0};
    assert_in_range(copy.exprs.count, 1, 4);
    for (label_t label = 1; label < copy.exprs.count && label < 4; label++) {
      values[label] = node_evaluate(&copy.exprs, label, values, input, sizeof input);
      assert_true(values[label] <= width_mask(copy.exprs.nodes[label].width));
    }
    VEC_EACH (branch, &copy.branches)
      assert_in_range(branch->label, 1, copy.exprs.count - 1);
  }
  trace_copy_free(&copy);
  free(trace);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(what_follows_a_bad_node_is_left_out),
                                     cmocka_unit_test(a_scribbled_trace_can_be_evaluated)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
