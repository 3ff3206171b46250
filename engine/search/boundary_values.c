#include "engine/search/boundary_values.h"

#include "support/tuning.h"

static void add_for_operand(const struct node *nodes, label_t operand, uint64_t boundary,
                            boundary_values_t *values) {
  const struct node *node = &nodes[operand];
  for (uint64_t value = boundary - 1; node->op != OP_CONST && value != boundary + 2; value++)
    if ((value & width_mask(node->width)) != node->value)
      VEC_PUSH(values, (struct boundary_value){operand, value & width_mask(node->width)});
}

/* `(x & ~1023) == 0xDC00` is what becomes of a range whose size is a power of two. */
static void add_for_masked_range(const struct node *nodes, const struct node *comparison,
                                 boundary_values_t *values) {
  const struct node *masked = &nodes[comparison->arg[0]], *first = &nodes[comparison->arg[1]];
  if (masked->op != OP_AND || first->op != OP_CONST || nodes[masked->arg[1]].op != OP_CONST) return;
  uint64_t mask = nodes[masked->arg[1]].value, below = (mask & -mask) - 1;
  if (!(mask & 1) && first->value && !((mask | below) & ((mask | below) + 1))) {
    add_for_operand(nodes, masked->arg[0], first->value, values);
    add_for_operand(nodes, masked->arg[0], first->value | below, values);
  }
}

/* The optimiser joins comparisons, and turns a range into one that starts at 0. */
static void add_for_condition(const struct node *nodes, label_t label, int depth,
                              boundary_values_t *values) {
  const struct node *node = &nodes[label];
  if (op_table[node->op].properties & COMPARES) {
    add_for_operand(nodes, node->arg[0], nodes[node->arg[1]].value, values);
    add_for_operand(nodes, node->arg[1], nodes[node->arg[0]].value, values);
    if (nodes[node->arg[0]].op == OP_ADD) add_for_operand(nodes, node->arg[0], 0, values);
    if (node->op == OP_EQ || node->op == OP_NE) add_for_masked_range(nodes, node, values);
    return;
  }
  for (unsigned i = 0;
       node->width == 1 && depth < JOINED_CONDITION_DEPTH && i < op_table[node->op].operands; i++)
    add_for_condition(nodes, node->arg[i], depth + 1, values);
}

boundary_values_t boundary_values(const struct exprs *exprs, label_t condition) {
  boundary_values_t values = {0};
  add_for_condition(exprs->nodes, condition, 0, &values);
  return values;
}
