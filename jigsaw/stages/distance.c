/* Negations are pushed down to the comparisons. The distance of a conjunction is then the sum of
 * its parts, and that of a disjunction the least. This gives the distance to the nearest clause of
 * the disjunctive normal form without writing the clauses out. The distance between floats is in
 * ULPs. */
#include "jigsaw/stages/distance.h"

#include "support/tuning.h"

struct builder {
  struct graph *graph;
  enum metric metric;
  unsigned connectives;
};

static label_t least(struct graph *graph, label_t a, label_t b) {
  return graph_select(graph, graph_binary(graph, OP_ULT, a, b), a, b);
}

static label_t saturating_sum(struct graph *graph, label_t a, label_t b) {
  label_t room = graph_with_constant(graph, OP_XOR, a, UINT64_MAX);
  return graph_binary(graph, OP_ADD, a, least(graph, b, room));
}

/* Brings a gap down to 32 bits. Order is kept, and so is the precision of small gaps. */
static label_t compress(struct graph *graph, label_t gap) {
  label_t result = graph_resize(graph, gap, 32);
  if (graph->nodes[gap].width <= 32) return result;
  gap = graph_resize(graph, gap, 64);
  for (unsigned tier = 1; tier <= 2; tier++) {
    label_t high = graph_resize(graph, graph_with_constant(graph, OP_LSHR, gap, 17 * tier), 32);
    label_t fits = graph_with_constant(graph, OP_ULT, gap, UINT64_C(1) << (13 + 17 * tier));
    result =
        graph_select(graph, fits, result, graph_with_constant(graph, OP_ADD, high, tier << 30));
  }
  return result;
}

/* Maps a float to a signed integer that rises with it, by one for each ULP. */
static label_t rank_of_float(struct graph *graph, label_t x) {
  unsigned width = graph->nodes[x].width;
  label_t negated = graph_binary(graph, OP_SUB, graph_constant(graph, sign_bit(width), width), x);
  return graph_select(graph, graph_with_constant(graph, OP_SLT, x, 0), negated, x);
}

static label_t of_equality(const struct builder *builder, label_t a, label_t b) {
  struct graph *graph = builder->graph;
  if (builder->metric == METRIC_BITS) {
    label_t apart = graph_binary(graph, OP_XOR, a, b);
    struct node count = {.arg = {apart}, .op = OP_CTPOP, .width = graph->nodes[a].width};
    return graph_resize(graph, graph_add(graph, count), 32);
  }
  label_t ahead = graph_binary(graph, OP_SUB, a, b);
  return compress(graph, least(graph, ahead, graph_binary(graph, OP_SUB, b, a)));
}

/* How far an order or a comparison of floats is from holding, given that it does not. */
static label_t gap_of(struct graph *graph, struct node node, bool truth) {
  label_t a = node.arg[0], b = node.arg[1], gap;
  bool is_float = op_table[node.op].properties & FLOATS;
  if (is_float) {
    a = rank_of_float(graph, a);
    b = rank_of_float(graph, b);
    label_t is_below = graph_binary(graph, OP_SLT, a, b),
            behind = graph_binary(graph, OP_SUB, b, a);
    gap = graph_select(graph, is_below, behind, graph_binary(graph, OP_SUB, a, b));
  } else {
    gap = graph_binary(graph, OP_SUB, truth ? a : b, truth ? b : a);
  }
  gap = compress(graph, gap);
  if (!is_float && (node.op == OP_ULT || node.op == OP_SLT) != truth) return gap;
  return graph_with_constant(graph, OP_ADD,
                             least(graph, gap, graph_constant(graph, UINT32_MAX - 1, 32)), 1);
}

static label_t build(struct builder *builder, label_t label, bool truth);

static label_t of_both(struct builder *builder, label_t a, bool a_truth, label_t b, bool b_truth) {
  label_t first = build(builder, a, a_truth);
  return saturating_sum(builder->graph, first, build(builder, b, b_truth));
}

/* The distance of a NOT, AND, OR or select; 0 for any other node. */
static label_t of_connective(struct builder *builder, struct node node, bool truth) {
  struct graph *graph = builder->graph;
  label_t a = node.arg[0], b = node.arg[1];
  if (node.op == OP_XOR && graph_is_constant(graph, b)) return build(builder, a, !truth);
  if (node.op == (truth ? OP_AND : OP_OR)) return of_both(builder, a, truth, b, truth);
  if (node.op == OP_AND || node.op == OP_OR) {
    label_t first = build(builder, a, truth);
    return least(graph, first, build(builder, b, truth));
  }
  if (node.op != OP_SELECT) return 0;
  label_t first = of_both(builder, a, true, b, truth);
  return least(graph, first, of_both(builder, a, false, node.arg[2], truth));
}

static label_t build(struct builder *builder, label_t label, bool truth) {
  struct graph *graph = builder->graph;
  struct node node = graph->nodes[label];
  if (node.op == OP_CONST) return graph_constant(graph, node.value == truth ? 0 : UINT32_MAX, 32);
  if (node.op == (truth ? OP_EQ : OP_NE)) return of_equality(builder, node.arg[0], node.arg[1]);
  bool compares = op_table[node.op].properties & COMPARES;
  if (compares && node.op != OP_EQ && node.op != OP_NE) {
    label_t gap = gap_of(graph, node, truth), zero = graph_constant(graph, 0, 32);
    return graph_select(graph, label, truth ? zero : gap, truth ? gap : zero);
  }
  if (!compares && builder->connectives++ < SOLVER_MAX_DISTANCE_CONNECTIVES) {
    label_t distance = of_connective(builder, node, truth);
    if (distance) return distance;
  }
  return graph_resize(graph, graph_with_constant(graph, OP_XOR, label, truth), 32);
}

label_t distance_of(struct graph *graph, struct atom atom, enum metric metric) {
  return build(&(struct builder){graph, metric, 0}, atom.label, atom.truth);
}
