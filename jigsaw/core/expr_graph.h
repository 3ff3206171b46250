/* The solver's own expression DAG. Nodes are simplified and deduplicated as they are added, and
 * each gets an abstract value. Operands precede users. The only leaves are constants and variables;
 * a variable is an INPUT of 8 bits whose arg[0] is its number. A node's `value` is for the
 * variables' current values. */
#pragma once

#include "jigsaw/core/abstract_value.h"
#include "support/alloc.h"

enum { NO_VARIABLE = -1, MANY_VARIABLES = -2, GRAPH_RECENT = 1 << 12 };

/* A variable's bit in a set of variables. Every 64th shares it, so such a set may hold too many. */
static inline uint64_t variable_bit(uint32_t variable) { return UINT64_C(1) << variable % 64; }

struct node_info {
  struct abstract_value abstract;
  uint64_t reads;     /* the variable_bit of each variable that it depends on */
  int32_t variable;   /* the only one that it depends on, or one of the above */
  uint32_t tree_size; /* its size as a tree; saturates */
  bool is_piecewise;  /* it contains a select or a lookup, so its range is imprecise */
  /* The rest belongs to stages/, and starts as zero. */
  uint64_t required, required_mask; /* the bits that it must have */
  uint32_t kernel;                  /* 1 + the number of its kernel, or 0 */
  uint32_t changed_in;              /* the pass of propagation that last changed `abstract` */
  bool is_atom;
  bool is_demanded; /* propagation has narrowed it from its users */
  bool is_free;     /* it depends on a byte that inversion has not yet set */
  bool is_live;     /* it matters in the current case of a split */
};

struct graph {
  struct node *nodes; /* nodes[0] is unused; adding a node may move both arrays */
  struct node_info *infos;
  uint32_t count, capacity;
  const uint8_t *tables;
  /* After propagation, abstract values hold only for solutions, so new nodes neither use nor get
   * any. */
  bool is_narrowed;
  label_t recent[GRAPH_RECENT]; /* by hash, the last node added */
};

/* Empties a graph that is all zero or has been used before. */
void graph_reset(struct graph *graph, const uint8_t *tables);
void graph_free(struct graph *graph);

label_t graph_constant(struct graph *graph, uint64_t value, unsigned width);
label_t graph_variable(struct graph *graph, uint32_t number, uint8_t value,
                       const struct abstract_value *abstract);
/* A node with the same meaning as this one, which is no leaf. */
label_t graph_add(struct graph *graph, struct node node);

/* Shorthands for graph_add. A result is as wide as `a`, or one bit for a comparison. */
label_t graph_binary(struct graph *graph, enum op op, label_t a, label_t b);
label_t graph_with_constant(struct graph *graph, enum op op, label_t a, uint64_t b);
label_t graph_select(struct graph *graph, label_t condition, label_t then, label_t otherwise);
label_t graph_concat(struct graph *graph, label_t high, label_t low);
/* Up to 32 bits of `a`, from bit `low`. A kernel's result can be no wider. */
label_t graph_half(struct graph *graph, label_t a, unsigned low);
/* Truncated, or extended with zeros. */
label_t graph_resize(struct graph *graph, label_t a, unsigned width);

/* A node's abstract value as it follows from those of its operands. */
struct abstract_value graph_transfer(const struct graph *graph, const struct node *node);

/* A node's value as it follows from those of its operands. */
static inline uint64_t graph_evaluate(const struct graph *graph, const struct node *node) {
  const struct node *nodes = graph->nodes, *a = &nodes[node->arg[0]];
  if (node->op == OP_LOOKUP) return node_apply(node, a->width, a->value, 0, 0, graph->tables);
  return node_apply(node, a->width, a->value, nodes[node->arg[1]].value, nodes[node->arg[2]].value,
                    graph->tables);
}

static inline bool graph_is_constant(const struct graph *graph, label_t label) {
  return graph->nodes[label].op == OP_CONST;
}
