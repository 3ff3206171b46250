/* The rewriting rules. A rule either replaces a node by one that exists, or simplifies it in place.
 * It adds nothing but constants, so rewriting does not recurse. */
#include "jigsaw/core/expr_graph.h"

#include "jigsaw/core/transfer_forward.h"
#include "support/tuning.h"

enum { MAX_TREE_SIZE = 1 << 24 };

static label_t append(struct graph *graph, const struct node *node, const struct node_info *info) {
  if (graph->count == graph->capacity) {
    graph->capacity = 2 * graph->capacity + 256;
    graph->nodes = xrealloc(graph->nodes, graph->capacity, sizeof *graph->nodes);
    graph->infos = xrealloc(graph->infos, graph->capacity, sizeof *graph->infos);
  }
  graph->nodes[graph->count] = *node;
  graph->infos[graph->count] = *info;
  return graph->count++;
}

void graph_reset(struct graph *graph, const uint8_t *tables) {
  graph->count = 0;
  graph->is_narrowed = false;
  graph->tables = tables;
  append(graph, &(struct node){.width = 1}, &(struct node_info){.variable = NO_VARIABLE});
}

void graph_free(struct graph *graph) {
  free(graph->nodes);
  free(graph->infos);
}

/* The node's slot in the hash table. The table is not cleared between graphs, which is safe because
 * is_copy compares the node itself. */
static label_t *place_of(struct graph *graph, const struct node *node) {
  uint64_t key = node->op == OP_CONST ? node->value ^ node->value >> 32
                                      : node->arg[0] + 509 * node->arg[1] + 65521 * node->arg[2];
  key = key << 20 ^ (uint64_t)node->op << 14 ^ (uint64_t)node->low << 7 ^ node->width;
  return &graph->recent[(key * UINT64_C(0x9e3779b97f4a7c15) >> 52) % GRAPH_RECENT];
}

static bool is_copy(const struct graph *graph, label_t label, const struct node *node) {
  if (label == 0 || label >= graph->count) return false;
  const struct node *old = &graph->nodes[label];
  return old->op == node->op && old->width == node->width && old->low == node->low &&
         (node->op == OP_CONST ? old->value == node->value
                               : !memcmp(old->arg, node->arg, sizeof node->arg));
}

label_t graph_constant(struct graph *graph, uint64_t value, unsigned width) {
  struct node node = {.value = value & width_mask(width), .op = OP_CONST, .width = width};
  label_t *place = place_of(graph, &node);
  if (is_copy(graph, *place, &node)) return *place;
  return *place = append(graph, &node,
                         &(struct node_info){.abstract = abstract_constant(node.value, width),
                                             .variable = NO_VARIABLE});
}

label_t graph_variable(struct graph *graph, uint32_t number, uint8_t value,
                       const struct abstract_value *abstract) {
  return append(graph, &(struct node){.value = value, .arg = {number}, .op = OP_INPUT, .width = 8},
                &(struct node_info){.abstract = *abstract,
                                    .reads = variable_bit(number),
                                    .variable = (int32_t)number,
                                    .tree_size = 1});
}

/* The operand that a node with a constant second operand always equals, or 0. */
static label_t identity_with_constant(const struct graph *graph, const struct node *node) {
  uint64_t constant = graph->nodes[node->arg[1]].value, mask = width_mask(node->width);
  const struct abstract_value *abstract =
      &graph->infos[graph->is_narrowed ? 0 : node->arg[0]].abstract;
  bool is_bit = graph->nodes[node->arg[0]].width == 1, same = false;
  // clang-format off
  switch (node->op) {
  case OP_ADD: case OP_XOR: case OP_SHL: case OP_LSHR: case OP_ASHR: same = constant == 0; break;
  case OP_MUL: case OP_UDIV: same = constant == 1; break;
  case OP_AND: same = (constant | abstract->zeros) == mask; break;
  case OP_UREM:
    same = !graph->is_narrowed && (uint128)abstract->low + abstract->span < constant;
    break;
  case OP_OR: same = !(constant & ~abstract->ones); break;
  case OP_EQ: case OP_NE: same = is_bit && constant == (node->op == OP_EQ); break;
  default: break;
  }
  // clang-format on
  return same ? node->arg[0] : 0;
}

/* An existing node or a constant that this one always equals, or 0. */
static label_t identity(struct graph *graph, const struct node *node) {
  label_t a = node->arg[0], b = node->arg[1];
  if (node->op == OP_ZEXT || node->op == OP_SEXT || node->op == OP_EXTRACT)
    return graph->nodes[a].width == node->width ? a : 0;
  if (node->op == OP_SELECT) {
    if (graph_is_constant(graph, a)) return graph->nodes[a].value ? b : node->arg[2];
    return b == node->arg[2] ? b : 0;
  }
  if (op_table[node->op].operands != 2) return 0;
  if (graph_is_constant(graph, b)) return identity_with_constant(graph, node);
  if (a != b) return 0;
  // clang-format off
  switch (node->op) {
  case OP_AND: case OP_OR: return a;
  case OP_SUB: case OP_XOR: case OP_NE: case OP_ULT: case OP_SLT:
    return graph_constant(graph, 0, node->width);
  case OP_EQ: case OP_ULE: case OP_SLE: return graph_constant(graph, 1, 1);
  default: return 0;
  }
  // clang-format on
}

static bool become(struct node *node, enum op op, label_t a, label_t b) {
  *node = (struct node){.arg = {a, b}, .op = op, .width = node->width};
  return true;
}

static bool simplify_extract(const struct graph *graph, struct node *node) {
  const struct node *inner = &graph->nodes[node->arg[0]];
  unsigned end = node->low + node->width;
  if (inner->op == OP_EXTRACT) {
    node->low += inner->low;
  } else if (inner->op == OP_CONCAT) {
    unsigned split = graph->nodes[inner->arg[1]].width;
    if (end <= split) return node->arg[0] = inner->arg[1], true;
    if (node->low < split) return false;
    node->low -= split;
  } else if (inner->op == OP_ZEXT || inner->op == OP_SEXT) {
    if (end > graph->nodes[inner->arg[0]].width)
      return node->low == 0 && become(node, inner->op, inner->arg[0], 0);
  } else {
    return false;
  }
  node->arg[0] = inner->arg[0];
  return true;
}

/* Moves a test for equality with a constant past an invertible operation: x + 3 == 10 becomes x
 * == 7. */
static bool simplify_equality(struct graph *graph, struct node *node) {
  struct node inner = graph->nodes[node->arg[0]];
  uint64_t value = graph->nodes[node->arg[1]].value;
  if (!op_table[inner.op].operands) return false;
  unsigned width = graph->nodes[inner.arg[0]].width;
  if (inner.op == OP_ZEXT || inner.op == OP_SEXT) {
    if (node_apply(&inner, width, value & width_mask(width), 0, 0, NULL) != value) return false;
  } else if (op_table[inner.op].operands == 2 && graph_is_constant(graph, inner.arg[1])) {
    uint64_t constant = graph->nodes[inner.arg[1]].value;
    if (inner.op == OP_ADD)
      value -= constant;
    else if (inner.op == OP_XOR)
      value ^= constant;
    else if (inner.op == OP_MUL && constant & 1)
      value = divide_modular(value, constant, width);
    else
      return false;
  } else {
    return value == 0 && (inner.op == OP_SUB || inner.op == OP_XOR) &&
           become(node, node->op, inner.arg[0], inner.arg[1]);
  }
  return become(node, node->op, inner.arg[0], graph_constant(graph, value, width));
}

static bool simplify_with_constant(struct graph *graph, struct node *node) {
  struct node inner = graph->nodes[node->arg[0]];
  uint64_t constant = graph->nodes[node->arg[1]].value;
  // clang-format off
  switch (node->op) {
  case OP_SUB:
    return become(node, OP_ADD, node->arg[0], graph_constant(graph, -constant, node->width));
  case OP_ADD: case OP_MUL: case OP_AND: case OP_OR: case OP_XOR:
    if (inner.op != node->op || !graph_is_constant(graph, inner.arg[1])) return false;
    constant = node_apply(node, node->width, constant, graph->nodes[inner.arg[1]].value, 0, NULL);
    return become(node, node->op, inner.arg[0], graph_constant(graph, constant, node->width));
  case OP_EQ: case OP_NE:
    if (inner.width > 1) return simplify_equality(graph, node);
    return become(node, OP_XOR, node->arg[0], graph_constant(graph, 1, 1));
  default: return false;
  }
  // clang-format on
}

/* Applies one rule in place, if there is one. */
static bool simplify(struct graph *graph, struct node *node) {
  const struct node *inner = &graph->nodes[node->arg[0]];
  if (node->op == OP_EXTRACT) return simplify_extract(graph, node);
  if (node->op == OP_ZEXT || node->op == OP_SEXT)
    return (inner->op == node->op || inner->op == OP_ZEXT) &&
           become(node, inner->op, inner->arg[0], 0);
  if (op_table[node->op].operands != 2) return false;
  if (graph_is_constant(graph, node->arg[1])) return simplify_with_constant(graph, node);
  if (inner->op != OP_CONST) return false;
  if (node->op == OP_CONCAT && inner->value == 0) return become(node, OP_ZEXT, node->arg[1], 0);
  return op_table[node->op].properties & COMMUTES &&
         become(node, node->op, node->arg[1], node->arg[0]);
}

/* The abstract value of the elements that the index can reach, if they are few. */
static struct abstract_value transfer_lookup(const struct graph *graph, const struct node *node) {
  const struct abstract_value *index = &graph->infos[node->arg[0]].abstract;
  unsigned from = graph->nodes[node->arg[0]].width;
  bool by_range = index->span < node->arg[2];
  uint64_t values[SOLVER_MAX_ANALYSED_ELEMENTS + 1], last = by_range ? index->span : node->arg[2];
  if (last > SOLVER_MAX_ANALYSED_ELEMENTS) return abstract_top(node->width);
  for (uint64_t i = 0; i <= last; i++)
    values[i] = node_apply(node, from, by_range ? (index->low + i) & width_mask(from) : i, 0, 0,
                           graph->tables);
  return abstract_of_values(values, last + 1, node->width);
}

struct abstract_value graph_transfer(const struct graph *graph, const struct node *node) {
  if (node->op == OP_LOOKUP) return transfer_lookup(graph, node);
  const struct abstract_value *operands[3];
  bool all_known = true;
  for (unsigned i = 0; i < 3; i++) {
    operands[i] = &graph->infos[i < op_table[node->op].operands ? node->arg[i] : 0].abstract;
    all_known &= !operands[i]->span;
  }
  unsigned from = graph->nodes[node->arg[0]].width;
  if (!all_known) return transfer_forward(node, from, operands);
  return abstract_constant(
      node_apply(node, from, operands[0]->low, operands[1]->low, operands[2]->low, graph->tables),
      node->width);
}

static struct node_info info_of(const struct graph *graph, const struct node *node) {
  struct node_info info = {.variable = NO_VARIABLE, .tree_size = 1};
  info.abstract = graph->is_narrowed ? abstract_top(node->width) : graph_transfer(graph, node);
  for (unsigned i = 0; i < op_table[node->op].operands; i++) {
    const struct node_info *operand = &graph->infos[node->arg[i]];
    info.tree_size = MIN(info.tree_size + operand->tree_size, MAX_TREE_SIZE);
    info.reads |= operand->reads;
    info.is_piecewise |= operand->is_piecewise || node->op == OP_SELECT || node->op == OP_LOOKUP;
    if (operand->variable != NO_VARIABLE && operand->variable != info.variable)
      info.variable = info.variable == NO_VARIABLE ? operand->variable : MANY_VARIABLES;
  }
  return info;
}

label_t graph_add(struct graph *graph, struct node node) {
  do {
    label_t same = identity(graph, &node);
    if (same) return same;
  } while (simplify(graph, &node));
  label_t *place = place_of(graph, &node);
  if (is_copy(graph, *place, &node)) return *place;
  struct node_info info = info_of(graph, &node);
  if (!info.abstract.span) return graph_constant(graph, info.abstract.low, node.width);
  node.value = graph_evaluate(graph, &node);
  return *place = append(graph, &node, &info);
}

label_t graph_binary(struct graph *graph, enum op op, label_t a, label_t b) {
  unsigned width = op_table[op].properties & COMPARES ? 1 : graph->nodes[a].width;
  return graph_add(graph, (struct node){.arg = {a, b}, .op = op, .width = width});
}

label_t graph_with_constant(struct graph *graph, enum op op, label_t a, uint64_t b) {
  return graph_binary(graph, op, a, graph_constant(graph, b, graph->nodes[a].width));
}

label_t graph_select(struct graph *graph, label_t condition, label_t then, label_t otherwise) {
  return graph_add(graph, (struct node){.arg = {condition, then, otherwise},
                                        .op = OP_SELECT,
                                        .width = graph->nodes[then].width});
}

label_t graph_concat(struct graph *graph, label_t high, label_t low) {
  unsigned width = graph->nodes[high].width + graph->nodes[low].width;
  return graph_add(graph, (struct node){.arg = {high, low}, .op = OP_CONCAT, .width = width});
}

label_t graph_half(struct graph *graph, label_t a, unsigned low) {
  unsigned width = MIN(graph->nodes[a].width - low, 32);
  return graph_add(graph, (struct node){.arg = {a}, .op = OP_EXTRACT, .width = width, .low = low});
}

label_t graph_resize(struct graph *graph, label_t a, unsigned width) {
  enum op op = width < graph->nodes[a].width ? OP_EXTRACT : OP_ZEXT;
  return graph_add(graph, (struct node){.arg = {a}, .op = op, .width = width});
}
