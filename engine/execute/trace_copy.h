/* A trace taken out of shared memory. A test process wrote it, so all of it is checked: whatever
 * follows the first bad node, and any branch that names no good node, is left out. */
#pragma once

#include "protocol/trace.h"
#include "support/alloc.h"
#include "support/bytes.h"

/* It can be reused from one trace to the next. All zero is an empty one. */
struct trace_copy {
  struct trace_header header; /* only `full` and `checked` mean anything */
  struct exprs exprs;
  VEC(struct node) nodes;
  struct bytes tables;
  VEC(struct branch) branches;
  VEC(struct loss) losses;
  VEC(struct freeze) freezes;
  VEC(uint32_t) visits; /* for trace_visit_inputs */
  uint32_t visit;
};

/* `input_size` counts the terminator, if the input has one. */
void trace_copy_load(struct trace_copy *copy, const struct trace *trace, size_t input_size);
void trace_copy_free(struct trace_copy *copy);

/* Calls `visit` for the INPUT nodes that a label is computed from, looking at no more than
 * `max_nodes` nodes. */
void trace_visit_inputs(struct trace_copy *copy, label_t label, size_t max_nodes,
                        void (*visit)(const struct node *node, void *context), void *context);

/* The input's bytes that a label is computed from, as far as FIELD_NODES nodes show. With none,
 * `end` is 0. */
struct input_extent {
  uint32_t first, last_field, end;
};

struct input_extent trace_extent_of(struct trace_copy *copy, label_t label);

/* Whether the rest of the path depends on its staying as it is. */
static inline bool branch_constrains(const struct branch *branch) {
  return branch->kind == BRANCH_IF || branch->kind == BRANCH_VALUE;
}

/* The constant side of a test for equality, or null. */
const struct node *equality_constant(const struct node *nodes, const struct node *node);
