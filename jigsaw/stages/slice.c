/* One pass backward from the roots finds the bits of each node that matter, and one pass forward
 * copies those nodes. A copy may differ from its original in the other bits. */
#include "jigsaw/stages/slice.h"

#include "jigsaw/core/bit_moves.h"
#include "support/tuning.h"

static const struct node *node_at(const struct slice *slice, label_t label) {
  return &slice->verifier->index->path->exprs.nodes[label];
}

static const struct indexed_node *indexed_at(const struct slice *slice, label_t label) {
  return &slice->verifier->index->nodes.items[label];
}

static bool is_fixed(const struct slice *slice, label_t label) {
  return indexed_at(slice, label)->fixed_from <= slice->prefix;
}

static struct slice_node *find_node(const struct slice *slice, label_t label) {
  uint32_t slot = slice->node_slots.items[label];
  bool found = slot < slice->nodes.count && slice->nodes.items[slot].label == label;
  return found ? &slice->nodes.items[slot] : NULL;
}

static struct slice_node *demand(struct slice *slice, label_t label, uint64_t bits) {
  if (!find_node(slice, label)) {
    slice->node_slots.items[label] = slice->nodes.count;
    VEC_PUSH(&slice->nodes, (struct slice_node){.label = label});
    label_set_add(&slice->pending, label);
  }
  struct slice_node *sliced = &slice->nodes.items[slice->node_slots.items[label]];
  sliced->demanded |= bits & width_mask(node_at(slice, label)->width);
  return sliced;
}

static struct slice_byte *byte_of(struct slice *slice, const struct node *node, unsigned i) {
  uint32_t number = path_index_byte_number(slice->verifier->index, node, i);
  uint32_t *slot = &slice->byte_slots.items[number];
  if (*slot >= slice->bytes.count || slice->bytes.items[*slot].number != number) {
    *slot = slice->bytes.count;
    VEC_PUSH(&slice->bytes, (struct slice_byte){.number = number});
  }
  return &slice->bytes.items[*slot];
}

/* The bits of operand `side` on which these bits of the node depend. */
static uint64_t sources(const struct slice *slice, const struct node *node, unsigned side,
                        uint64_t bits) {
  unsigned from = node_at(slice, node->arg[0])->width;
  if (op_is_bit_move(node->op)) return source_bits(node, from, side, 0, bits);
  if (op_table[node->op].operands < 2) return UINT64_MAX;
  bool known = is_fixed(slice, node->arg[!side]);
  uint64_t other = indexed_at(slice, node->arg[!side])->value;
  // clang-format off
  switch (node->op) {
  case OP_ADD: case OP_SUB: case OP_MUL: return bits_up_to(bits);
  case OP_AND: return known ? bits & other : bits;
  case OP_OR: return known ? bits & ~other : bits;
  case OP_XOR: return bits;
  case OP_SHL: case OP_LSHR: case OP_ASHR:
    return known && side == 0 ? source_bits(node, from, 0, other, bits) : UINT64_MAX;
  case OP_SELECT: return side == 0 ? 1 : known && other != (side == 1) ? 0 : bits;
  default: return UINT64_MAX;
  }
  // clang-format on
}

static void demand_operands(struct slice *slice, const struct node *node, uint64_t bits) {
  for (unsigned i = 0; node_reads_input(node) && i < node->width / 8U; i++)
    byte_of(slice, node, i)->demanded |= node->op == OP_LENGTH ? UINT64_MAX : bits >> 8 * i;
  for (unsigned i = 0; i < op_table[node->op].operands; i++) {
    if (is_fixed(slice, node->arg[i])) continue;
    uint64_t needed = sources(slice, node, i, bits);
    if (needed) demand(slice, node->arg[i], needed);
  }
}

/* Returns whether nothing was left out. */
static bool walk_backward(struct slice *slice, label_t highest, size_t limit) {
  bool whole = true;
  size_t since_root = 0;
  for (label_t label = highest; (label = label_set_pop_highest(&slice->pending, label));) {
    uint32_t slot = slice->node_slots.items[label];
    since_root = slice->nodes.items[slot].is_root ? 0 : since_root + 1;
    if (slice->order.count >= limit && since_root > SOLVER_NODES_PER_ROOT &&
        indexed_at(slice, label)->tree_size > SOLVER_SMALL_TREE_SIZE) {
      whole = false;
      continue;
    }
    VEC_PUSH(&slice->order, slot);
    demand_operands(slice, node_at(slice, label), slice->nodes.items[slot].demanded);
  }
  return whole;
}

static label_t copy_byte(struct slice *slice, struct slice_byte *byte, struct problem *problem) {
  const struct indexed_byte *indexed = &slice->verifier->index->bytes.items[byte->number];
  uint8_t value = verifier_byte(slice->verifier, byte->number);
  if (!byte->demanded || indexed->constrained_from <= slice->prefix)
    return graph_constant(&problem->graph, value, 8);
  if (!byte->copy)
    byte->copy = problem_add_variable(problem, (struct byte_variable){.offset = indexed->offset,
                                                                      .original = indexed->value,
                                                                      .start = value,
                                                                      .relevant = byte->demanded});
  return byte->copy;
}

static void bound_length(const struct path *path, label_t length, struct problem *problem) {
  struct graph *graph = &problem->graph;
  label_t excess = graph_with_constant(graph, OP_SUB, length, path->min_length);
  problem_require(
      problem, graph_with_constant(graph, OP_ULE, excess, path->max_length - path->min_length), 1);
}

static label_t copy_leaf(struct slice *slice, const struct node *node, struct problem *problem) {
  label_t copy = 0;
  for (unsigned i = node->width / 8; i--;) {
    label_t byte = copy_byte(slice, byte_of(slice, node, i), problem);
    copy = copy ? graph_concat(&problem->graph, copy, byte) : byte;
  }
  if (node->op == OP_LENGTH) bound_length(slice->verifier->index->path, copy, problem);
  return copy;
}

/* The node's copy in the problem, or a constant if it is fixed or was left out. */
static label_t copy_of(const struct slice *slice, label_t label, struct graph *graph) {
  const struct slice_node *sliced = is_fixed(slice, label) ? NULL : find_node(slice, label);
  if (sliced && sliced->copy) return sliced->copy;
  return graph_constant(graph, verifier_value(slice->verifier, label),
                        node_at(slice, label)->width);
}

static void copy_forward(struct slice *slice, struct problem *problem) {
  for (size_t i = slice->order.count; i--;) {
    struct slice_node *sliced = &slice->nodes.items[slice->order.items[i]];
    struct node node = *node_at(slice, sliced->label);
    unsigned operands = op_table[node.op].operands;
    for (unsigned k = 0; k < 3; k++)
      if (k < operands)
        node.arg[k] = copy_of(slice, node.arg[k], &problem->graph);
      else if (operands && node.op != OP_LOOKUP)
        node.arg[k] = 0;
    if (node.op != OP_EXTRACT) node.low = 0;
    sliced->copy = operands ? graph_add(&problem->graph, node) : copy_leaf(slice, &node, problem);
  }
}

static void require_query(const struct slice *slice, const struct query *query,
                          struct problem *problem) {
  struct graph *graph = &problem->graph;
  label_t target = copy_of(slice, query->label, graph);
  problem_require(problem, graph_with_constant(graph, OP_EQ, target, query->value),
                  !query->differs);
}

void slice_keep(struct slice *slice, label_t label) {
  const struct slice_node *sliced = find_node(slice, label);
  if (!sliced || !sliced->is_root) VEC_PUSH(&slice->kept, label);
}

void slice_build(struct slice *slice, const struct verifier *verifier, const struct query *query,
                 size_t limit, struct problem *problem) {
  const struct path_index *index = verifier->index;
  slice->verifier = verifier;
  slice->prefix = query->prefix;
  slice->nodes.count = slice->bytes.count = slice->order.count = 0;
  SPARSE_RESERVE(&slice->node_slots, index->path->exprs.count);
  SPARSE_RESERVE(&slice->byte_slots, index->bytes.count);
  label_set_reserve(&slice->pending, index->path->exprs.count);
  if (!is_fixed(slice, query->label)) demand(slice, query->label, UINT64_MAX)->is_root = true;
  VEC_EACH (label, &slice->kept)
    demand(slice, *label, UINT64_MAX)->is_root = true;

  problem_reset(problem, index->path->exprs.tables);
  problem->exact =
      walk_backward(slice, MAX(query->label, index->highest_label.items[query->prefix]), limit);
  copy_forward(slice, problem);
  require_query(slice, query, problem);
  VEC_EACH (label, &slice->kept)
    problem_require(problem, slice->nodes.items[slice->node_slots.items[*label]].copy,
                    indexed_at(slice, *label)->value);
  problem_finish(problem);
  problem->work += SOLVER_WORK_PER_SLICE + SOLVER_WORK_PER_SLICED_NODE * slice->order.count;
}

void slice_free(struct slice *slice) {
  VEC_FREE(&slice->kept);
  VEC_FREE(&slice->nodes);
  VEC_FREE(&slice->bytes);
  VEC_FREE(&slice->node_slots);
  VEC_FREE(&slice->byte_slots);
  VEC_FREE(&slice->order);
  label_set_free(&slice->pending);
}
