/* Four passes over the nodes that the queries and constraints depend on: backward to find and link
 * them, forward to evaluate them, down from each constraint to mark what it constrains, and forward
 * again to mark what that fixes. */
#include "jigsaw/core/path_index.h"

#include "jigsaw/core/bits.h"
#include "support/tuning.h"

enum { MAX_TREE_SIZE = 1 << 24 };

static struct indexed_byte describe_byte(const struct path *path, uint32_t offset) {
  bool pinned = false;
  uint8_t value = 0;
  if (offset < path->input_size) {
    pinned = path->pinned && path->pinned[offset];
    value = path->input[offset];
  } else {
    unsigned shift = 8 * (offset - path->input_size);
    pinned = path->min_length >> shift == path->max_length >> shift;
    value = path->length >> shift;
  }
  return (struct indexed_byte){
      .offset = offset, .constrained_from = pinned ? 0 : NEVER, .value = value};
}

static struct indexed_byte *byte_at(struct path_index *index, uint32_t offset) {
  uint32_t *number = &index->byte_numbers.items[offset];
  if (*number >= index->bytes.count || index->bytes.items[*number].offset != offset) {
    *number = index->bytes.count;
    VEC_PUSH(&index->bytes, describe_byte(index->path, offset));
  }
  return &index->bytes.items[*number];
}

static struct indexed_byte *byte_of(struct path_index *index, const struct node *node, unsigned i) {
  return &index->bytes.items[path_index_byte_number(index, node, i)];
}

static struct indexed_node *visit(struct path_index *index, label_t label) {
  struct indexed_node *indexed = &index->nodes.items[label];
  if (!label_set_has(&index->pending, label)) {
    label_set_add(&index->pending, label);
    indexed->first_use = 0;
    indexed->constrained_from = NEVER;
  }
  return indexed;
}

static void link_uses(struct path_index *index, label_t highest) {
  const struct node *nodes = index->path->exprs.nodes;
  VEC_RESERVE(&index->reachable, (size_t)highest + 1);
  for (label_t label = highest; (label = label_set_pop_highest(&index->pending, label));) {
    const struct node *node = &nodes[label];
    index->reachable.items[index->reachable.count++] = label;
    for (unsigned i = 0; i < op_table[node->op].operands; i++) {
      struct indexed_node *operand = visit(index, node->arg[i]);
      index->nodes.items[label].next_use[i] = operand->first_use;
      operand->first_use = 4 * label + i;
    }
    for (unsigned i = 0; node_reads_input(node) && i < node->width / 8U; i++) {
      struct indexed_byte *byte = byte_at(index, path_index_offset(index, node) + i);
      VEC_PUSH(&index->readers, (struct byte_reader){label, byte->first_reader});
      byte->first_reader = index->readers.count - 1;
    }
  }
}

static void evaluate(struct path_index *index, label_t label) {
  const struct exprs *exprs = &index->path->exprs;
  const struct node *node = &exprs->nodes[label];
  struct indexed_node *indexed = &index->nodes.items[label];
  unsigned operands = op_table[node->op].operands;
  uint64_t values[3] = {0};
  uint32_t tree_size = 1;
  for (unsigned i = 0; i < operands; i++) {
    values[i] = index->nodes.items[node->arg[i]].value;
    tree_size += index->nodes.items[node->arg[i]].tree_size;
  }
  indexed->tree_size = MIN(tree_size, MAX_TREE_SIZE);
  if (operands)
    indexed->value = node_apply(node, exprs->nodes[node->arg[0]].width, values[0], values[1],
                                values[2], exprs->tables);
  else if (node->op == OP_LENGTH)
    indexed->value = index->path->length;
  else
    indexed->value = node_evaluate(exprs, label, NULL, index->path->input, index->path->input_size);
}

/* Whether a node can keep its value only if all its operands keep theirs. */
static bool constrains_operands(const struct path_index *index, label_t label) {
  const struct node *nodes = index->path->exprs.nodes, *node = &nodes[label];
  uint64_t value = index->nodes.items[label].value;
  if (node->op == OP_ZEXT || node->op == OP_SEXT) return true;
  if (op_table[node->op].operands != 2) return false;
  const struct node *last = &nodes[node->arg[1]];
  bool one_is_fixed = false;
  for (unsigned i = 0; i < 2; i++)
    one_is_fixed |= nodes[node->arg[i]].op == OP_CONST ||
                    index->nodes.items[node->arg[i]].constrained_from != NEVER;
  // clang-format off
  switch (node->op) {
  case OP_CONCAT: return true;
  case OP_ADD: case OP_SUB: case OP_XOR: return one_is_fixed;
  case OP_MUL: return last->op == OP_CONST && last->value & 1;
  case OP_AND: return value == width_mask(node->width);
  case OP_OR: return value == 0;
  case OP_EQ: return one_is_fixed && value;
  case OP_NE: return one_is_fixed && !value;
  default: return false;
  }
  // clang-format on
}

static void mark_constrained(struct path_index *index, label_t constraint, uint32_t prefix) {
  VEC_PUSH(&index->stack, constraint);
  while (index->stack.count) {
    label_t label = index->stack.items[--index->stack.count];
    const struct node *node = &index->path->exprs.nodes[label];
    if (index->nodes.items[label].constrained_from != NEVER) continue;
    index->nodes.items[label].constrained_from = prefix;
    for (unsigned i = 0; node_reads_input(node) && i < node->width / 8U; i++) {
      struct indexed_byte *byte = byte_of(index, node, i);
      byte->constrained_from = MIN(byte->constrained_from, prefix);
    }
    if (!constrains_operands(index, label)) continue;
    for (unsigned i = 0; i < op_table[node->op].operands; i++)
      VEC_PUSH(&index->stack, node->arg[i]);
  }
}

static void mark_fixed(struct path_index *index, label_t label) {
  const struct node *node = &index->path->exprs.nodes[label];
  struct indexed_node *indexed = &index->nodes.items[label];
  uint32_t from = 0;
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    from = MAX(from, index->nodes.items[node->arg[i]].fixed_from);
  for (unsigned i = 0; node_reads_input(node) && i < node->width / 8U; i++)
    from = MAX(from, byte_of(index, node, i)->constrained_from);
  indexed->fixed_from = MIN(from, indexed->constrained_from);
}

static void reset(struct path_index *index, const struct path *path) {
  index->path = path;
  SPARSE_RESERVE(&index->nodes, path->exprs.count);
  SPARSE_RESERVE(&index->byte_numbers, path->input_size + sizeof(uint64_t));
  label_set_reserve(&index->pending, path->exprs.count);
  index->reachable.count = index->highest_label.count = index->bytes.count = index->readers.count =
      0;
  VEC_PUSH(&index->readers, (struct byte_reader){0});
  VEC_PUSH(&index->highest_label, 0);
}

uint64_t path_index_build(struct path_index *index, const struct path *path,
                          const struct query *queries, size_t count) {
  reset(index, path);
  uint32_t prefix = 0;
  label_t highest = 0;
  for (size_t i = 0; i < count; i++) {
    visit(index, queries[i].label);
    highest = MAX(highest, queries[i].label);
    prefix = MAX(prefix, MIN(queries[i].prefix, path->constraint_count));
  }
  for (uint32_t i = 0; i < prefix; i++) {
    visit(index, path->constraints[i]);
    VEC_PUSH(&index->highest_label, MAX(index->highest_label.items[i], path->constraints[i]));
  }
  link_uses(index, MAX(highest, index->highest_label.items[prefix]));
  for (size_t i = index->reachable.count; i--;)
    evaluate(index, index->reachable.items[i]);
  for (uint32_t i = 0; i < prefix; i++)
    mark_constrained(index, path->constraints[i], i + 1);
  for (size_t i = index->reachable.count; i--;)
    mark_fixed(index, index->reachable.items[i]);
  return SOLVER_WORK_PER_INDEX + SOLVER_WORK_PER_INDEXED_NODE * index->reachable.count + prefix;
}

void path_index_free(struct path_index *index) {
  VEC_FREE(&index->nodes);
  VEC_FREE(&index->reachable);
  VEC_FREE(&index->highest_label);
  VEC_FREE(&index->bytes);
  VEC_FREE(&index->byte_numbers);
  VEC_FREE(&index->readers);
  VEC_FREE(&index->stack);
  label_set_free(&index->pending);
}
