#include "engine/search/boundary_values.h"

#include "support/tuning.h"

static void add_for_operand(const struct node *nodes, label_t operand, uint64_t boundary,
                            boundary_values_t *values) {
  const struct node *node = &nodes[operand];
  for (uint64_t value = boundary - 1; node->op != OP_CONST && value != boundary + 2; value++)
    if ((value & width_mask(node->width)) != node->value)
      VEC_PUSH(values, (struct boundary_value){operand, value & width_mask(node->width)});
}

/* The optimiser joins comparisons, and turns a range into one that starts at 0. */
static void add_for_condition(const struct node *nodes, label_t label, int depth,
                              boundary_values_t *values) {
  const struct node *node = &nodes[label];
  if (op_table[node->op].properties & COMPARES) {
    add_for_operand(nodes, node->arg[0], nodes[node->arg[1]].value, values);
    add_for_operand(nodes, node->arg[1], nodes[node->arg[0]].value, values);
    if (nodes[node->arg[0]].op == OP_ADD) add_for_operand(nodes, node->arg[0], 0, values);
    return;
  }
  for (unsigned i = 0;
       node->width == 1 && depth < QUERIES_BOUNDARY_DEPTH && i < op_table[node->op].operands; i++)
    add_for_condition(nodes, node->arg[i], depth + 1, values);
}

boundary_values_t boundary_values(const struct exprs *exprs, label_t condition) {
  boundary_values_t values = {0};
  add_for_condition(exprs->nodes, condition, 0, &values);
  return values;
}
