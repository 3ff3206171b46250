/* The solver never calls a query unsatisfiable that is not. Random paths over a small input are
 * compared with trying every input; over a large one, with a solution that is planted. */
#include "tests/jigsaw/path_builder.h"

#include "jigsaw/core/transfer_backward.h"
#include "jigsaw/core/transfer_forward.h"
#include "jigsaw/stages/distance.h"

#include <limits.h>

/* Mostly the operations and widths that rewriting and the transfer functions have rules for. */
static label_t grow(struct rng *rng) {
  enum op op = random_op(rng);
  if (op_table[op].properties & FLOATS) op = random_op(rng);
  unsigned width = rng_one_in(rng, 3) ? 1 + rng_below(rng, 64) : 8U << rng_below(rng, 4);
  return random_node(rng, op, rng_one_in(rng, 8) ? 1 : width, 1);
}

static label_t random_condition(struct rng *rng) {
  for (uint64_t steps = rng_below(rng, 5); steps; steps--)
    grow(rng);
  if (rng_one_in(rng, 4)) return grow(rng);
  return random_node(rng, OP_EQ + rng_below(rng, OP_SLE - OP_EQ + 1), 8 << rng_below(rng, 4), 1);
}

static void test_against_every_input(void **state) {
  (void)state;
  struct rng rng = {1};
  unsigned statuses[ANSWER_LAST_BRANCH + 1] = {0};
  for (unsigned round = 0; round < 3000; round++) {
    uint8_t bytes[2] = {rng_next(&rng), rng_below(&rng, 4)};
    path_begin(bytes, sizeof bytes);
    constrain(with(OP_ULT, input(1, 8), 4));
    input(0, 16);
    input(0, 8);
    for (uint64_t count = rng_below(&rng, 4); count; count--)
      constrain(random_condition(&rng));
    label_t label = random_condition(&rng);
    struct query query = query_for(label, value_of(label));
    query.differs = true;
    struct answer answer = ask(query, round);
    statuses[answer.status]++;
    for (unsigned i = 0; i < 1024 && answer.status == ANSWER_UNSATISFIABLE; i++)
      if (satisfies(evaluate_all((uint8_t[]){i, i >> 8}, 2), &query, query.prefix))
        fail_msg("round %u is satisfied by %u", round, i);
  }
  assert_in_range(statuses[ANSWER_SOLVED], 300, 2700);
  assert_in_range(statuses[ANSWER_UNKNOWN], 0, 30);
}

/* A query that `other` answers: it keeps only such constraints as have the same value there. */
static struct query plant(struct rng *rng, const uint8_t *other, size_t size) {
  for (unsigned tries = 0;; tries++) {
    label_t label = random_condition(rng);
    uint64_t value = evaluate_all(other, size)[label];
    if (value != value_of(label) || tries == 12) return query_for(label, value);
    constrain(label);
  }
}

static unsigned solve_planted(uint64_t seed, unsigned rounds, bool use_z3) {
  struct rng rng = {seed};
  unsigned solved = 0;
  for (unsigned round = 0; round < rounds; round++) {
    uint64_t words[2] = {random_value(&rng, 64), random_value(&rng, 64)};
    uint64_t other[2] = {random_value(&rng, 64), random_value(&rng, 64)};
    path_begin(words, sizeof words);
    for (int i = 0; i < 4; i++)
      input(rng_below(&rng, 9), 8 << rng_below(&rng, 4));
    struct query query = plant(&rng, (const uint8_t *)other, sizeof other);
    query.use_z3 = use_z3;
    enum answer_status status = ask(query, round).status;
    if (status == ANSWER_UNSATISFIABLE) fail_msg("round %u has a solution", round);
    solved += status == ANSWER_SOLVED;
  }
  return solved;
}

static void test_planted_solutions(void **state) {
  (void)state;
  assert_in_range(solve_planted(2, 20000, false), 19000, 20000);
}

static void test_planted_solutions_with_z3(void **state) {
  (void)state;
  assert_in_range(solve_planted(3, 1000, true), 980, 1000);
}

/* Copies the path into a graph. `copies` has room for each label. */
static void rewrite(struct graph *graph, label_t *copies) {
  const struct path *path = current_path();
  graph_reset(graph, path->exprs.tables);
  for (label_t label = 1; label < path->exprs.count; label++) {
    struct node node = path->exprs.nodes[label];
    struct abstract_value any = abstract_top(8);
    for (unsigned i = 0; i < op_table[node.op].operands && i < 3; i++)
      node.arg[i] = copies[node.arg[i]];
    copies[label] = node.op == OP_CONST   ? graph_constant(graph, node.value, node.width)
                    : node.op == OP_INPUT ? graph_variable(graph, node.arg[0], node.value, &any)
                                          : graph_add(graph, node);
  }
}

static void evaluate_graph(struct graph *graph, const uint8_t *bytes) {
  for (label_t label = 1; label < graph->count; label++) {
    struct node *node = &graph->nodes[label];
    if (node->op == OP_INPUT) node->value = bytes[node->arg[0]];
    if (op_table[node->op].operands) node->value = graph_evaluate(graph, node);
    if (!abstract_contains(&graph->infos[label].abstract, node->value, node->width))
      fail_msg("the abstract value of %s excludes its value", op_table[node->op].name);
  }
}

static void test_rewriting_analysis_and_distances(void **state) {
  (void)state;
  struct rng rng = {4};
  struct graph *graph = xcalloc(1, sizeof *graph);
  for (unsigned round = 0; round < 10000; round++) {
    path_begin(NULL, 4);
    binary(OP_CONCAT, binary(OP_CONCAT, input(0, 8), input(1, 8)), input(2, 8));
    input(3, 8);
    for (int i = 0; i < 10; i++)
      grow(&rng);
    label_t last = random_node(&rng, random_op(&rng), 1, 1), root = extract(last, 0, 1);
    label_t *copies = xcalloc(root + 1, sizeof *copies);
    rewrite(graph, copies);
    struct atom atom = {.label = copies[root], .truth = round % 2};
    label_t distance = distance_of(graph, atom, round % 3 ? METRIC_DIFFERENCE : METRIC_BITS);
    for (int tries = 0; tries < 16; tries++) {
      uint8_t bytes[4];
      for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = random_value(&rng, 8);
      evaluate_graph(graph, bytes);
      const uint64_t *values = evaluate_all(bytes, sizeof bytes);
      for (label_t label = 1; label <= root; label++)
        assert_int_equal(graph->nodes[copies[label]].value, values[label]);
      assert_int_equal(graph->nodes[distance].value == 0, values[root] == atom.truth);
    }
    free(copies);
  }
  graph_free(graph);
  free(graph);
}

/* An abstract value that contains this value, and a few others that are mostly near it. */
static struct abstract_value abstract_around(struct rng *rng, uint64_t value, unsigned width) {
  uint64_t values[3] = {value};
  for (size_t i = 1; i < COUNT_OF(values); i++) {
    uint64_t change = rng_next(rng) & width_mask(rng_below(rng, width + 1));
    values[i] = (rng_one_in(rng, 2) ? value ^ change : value - change) & width_mask(width);
  }
  struct abstract_value abstract = abstract_top(width),
                        more = abstract_of_values(values, 1 + rng_below(rng, 3), width);
  assert_true(abstract_meet(&abstract, &more, width));
  return abstract;
}

static void test_transfer_in_both_directions(void **state) {
  (void)state;
  struct rng rng = {5};
  unsigned narrowed_forward = 0, narrowed_backward = 0;
  for (unsigned round = 0; round < 500000; round++) {
    uint64_t word = random_value(&rng, 64);
    path_begin(&word, sizeof word);
    input(0, 64);
    enum op op = random_op(&rng);
    if (op == OP_LOOKUP || op_table[op].properties & FLOATS) continue;
    label_t label = random_node(&rng, op, rng_one_in(&rng, 2) ? 64 : 1 + rng_below(&rng, 64), 1);
    const struct node *node = &current_path()->exprs.nodes[label];
    struct abstract_value of[3] = {0}, result = abstract_around(&rng, node->value, node->width);
    for (unsigned i = 0; i < op_table[op].operands && i < 3; i++)
      of[i] = abstract_around(&rng, value_of(node->arg[i]), width_of(node->arg[i]));
    const struct abstract_value *const operands[] = {&of[0], &of[1], &of[2]};
    unsigned from = width_of(node->arg[0]);
    struct abstract_value forward = transfer_forward(node, from, operands);
    if (!abstract_contains(&forward, node->value, node->width))
      fail_msg("%s, forward", op_table[op].name);
    narrowed_forward += forward.span < width_mask(node->width);
    for (unsigned side = 0; side < op_table[op].operands && op_table[op].operands < 3; side++) {
      unsigned width = width_of(node->arg[side]);
      struct abstract_value own = of[side],
                            backward = transfer_backward(node, from, side, &result, operands);
      bool possible = op_table[op].properties & COMPARES
                          ? transfer_comparison(&own, op, node->value, side, &of[!side], width)
                          : abstract_meet(&own, &backward, width);
      if (!possible || !abstract_contains(&own, value_of(node->arg[side]), width))
        fail_msg("%s, backward to operand %u", op_table[op].name, side);
      narrowed_backward += own.span < of[side].span;
    }
  }
  /* An analysis that never learns anything would be sound too. */
  assert_in_range(narrowed_forward, 200000, UINT_MAX);
  assert_in_range(narrowed_backward, 80000, UINT_MAX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_rewriting_analysis_and_distances),
      cmocka_unit_test(test_transfer_in_both_directions),
      cmocka_unit_test(test_against_every_input),
      cmocka_unit_test(test_planted_solutions),
      cmocka_unit_test(test_planted_solutions_with_z3),
  };
  return cmocka_run_group_tests(tests, NULL, path_end);
}
