#include "engine/execute/trace_copy.h"

#include "support/tuning.h"

#include <sys/param.h>

#include <string.h>

#define COPY_ARRAY(vec, array, wanted)                                                             \
  do {                                                                                             \
    (vec)->count = (wanted) < COUNT_OF(array) ? (wanted) : COUNT_OF(array);                        \
    VEC_RESERVE(vec, (vec)->count + 1);                                                            \
    memcpy((vec)->items, array, (vec)->count * sizeof *(array));                                   \
  } while (0)

#define KEEP_IF(vec, item, condition)                                                              \
  do {                                                                                             \
    size_t kept = 0;                                                                               \
    VEC_EACH (item, vec)                                                                           \
      if (condition) (vec)->items[kept++] = *(item);                                               \
    (vec)->count = kept;                                                                           \
  } while (0)

static bool branch_is_valid(const struct exprs *exprs, const struct branch *branch) {
  return branch->label > 0 && branch->label < exprs->count && branch->kind < BRANCH_KIND_COUNT &&
         (branch->kind == BRANCH_VALUE || exprs->nodes[branch->label].width == 1);
}

void trace_copy_load(struct trace_copy *copy, const struct trace *trace, size_t input_size) {
  struct trace_header header = copy->header = trace->header;
  COPY_ARRAY(&copy->nodes, trace->nodes, header.node_count);
  COPY_ARRAY(&copy->branches, trace->branches, header.branch_count);
  COPY_ARRAY(&copy->losses, trace->losses, header.loss_count);
  COPY_ARRAY(&copy->freezes, trace->freezes, header.freeze_count);
  copy->tables.size = 0;
  bytes_append(&copy->tables, trace->tables,
               header.tables_size < TRACE_MAX_TABLE_BYTES ? header.tables_size
                                                          : TRACE_MAX_TABLE_BYTES);
  copy->exprs =
      (struct exprs){copy->nodes.items, copy->nodes.count, copy->tables.data, copy->tables.size};
  label_t good = 1;
  while (node_is_valid(&copy->exprs, good, input_size))
    good++;
  copy->exprs.count = good;
  KEEP_IF(&copy->branches, branch, branch_is_valid(&copy->exprs, branch));
  KEEP_IF(&copy->losses, loss, loss->cause < LOSS_CAUSE_COUNT && loss->count > 0);
  KEEP_IF(&copy->freezes, freeze,
          freeze->reason < FREEZE_COUNT && (uint64_t)freeze->offset + freeze->size <= input_size);
}

void trace_copy_free(struct trace_copy *copy) {
  VEC_FREE(&copy->nodes);
  VEC_FREE(&copy->branches);
  VEC_FREE(&copy->losses);
  VEC_FREE(&copy->freezes);
  VEC_FREE(&copy->visits);
  bytes_free(&copy->tables);
}

void trace_visit_inputs(struct trace_copy *copy, label_t label, size_t max_nodes,
                        void (*visit)(const struct node *node, void *context), void *context) {
  while (copy->visits.count < copy->exprs.count)
    VEC_PUSH(&copy->visits, 0);
  copy->visit++;
  VEC(label_t) stack = {0};
  VEC_PUSH(&stack, label);
  while (stack.count && max_nodes--) {
    const struct node *node = &copy->exprs.nodes[stack.items[--stack.count]];
    if (node->op == OP_INPUT) visit(node, context);
    for (unsigned i = 0; i < op_table[node->op].operands && i < COUNT_OF(node->arg); i++) {
      if (copy->visits.items[node->arg[i]] == copy->visit) continue;
      copy->visits.items[node->arg[i]] = copy->visit;
      VEC_PUSH(&stack, node->arg[i]);
    }
  }
  VEC_FREE(&stack);
}

static void extend(const struct node *node, void *context) {
  struct input_extent *extent = context;
  extent->first = MIN(extent->first, node->arg[0]);
  extent->last_field = MAX(extent->last_field, node->arg[0]);
  extent->end = MAX(extent->end, node->arg[0] + node->width / 8);
}

struct input_extent trace_extent_of(struct trace_copy *copy, label_t label) {
  struct input_extent extent = {.first = UINT32_MAX};
  trace_visit_inputs(copy, label, FIELD_NODES, extend, &extent);
  return extent;
}

const struct node *equality_constant(const struct node *nodes, const struct node *node) {
  if (node->op != OP_EQ && node->op != OP_NE) return NULL;
  const struct node *side = &nodes[node->arg[nodes[node->arg[1]].op == OP_CONST]];
  return side->op == OP_CONST ? side : NULL;
}
