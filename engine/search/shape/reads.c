#include "engine/search/shape/reads.h"

#include "support/hash.h"
#include "support/tuning.h"

/* Whether it orders two values, of which neither is a constant. */
static bool compares_variables(const struct exprs *exprs, const struct node *node) {
  return op_orders(node->op) && exprs->nodes[node->arg[0]].op != OP_CONST &&
         exprs->nodes[node->arg[1]].op != OP_CONST;
}

/* The optimiser joins such a test with others, as with that for the input's end. */
static uint8_t compared_character(const struct node *nodes, label_t label, int depth) {
  const struct node *node = &nodes[label];
  const struct node *constant = equality_constant(nodes, node);
  if (constant) return constant->value <= UINT8_MAX ? constant->value : 0;
  uint8_t found = 0;
  for (unsigned i = 0; !found && node->width == 1 && depth && i < op_table[node->op].operands; i++)
    found = compared_character(nodes, node->arg[i], depth - 1);
  return found;
}

input_reads_t reads_of_trace(struct trace_copy *trace, const struct sites *sites, size_t size) {
  input_reads_t reads = {0};
  uint32_t first_frame = 0;
  VEC_EACH (branch, &trace->branches) {
    const struct site_info *site = sites_at(sites, branch->site);
    if (reads.count == SHAPE_MAX_READS) break;
    if (!site || branch->in_test || branch->kind == BRANCH_FAULT || branch->kind == BRANCH_OPTION)
      continue;
    struct input_extent extent = trace_extent_of(trace, branch->label);
    struct input_read read = {extent.last_field, extent.first, extent.end,
                              .branch = branch - trace->branches.items};
    if (!read.end || read.at > size) continue;
    if (!reads.count) first_frame = branch->frame;
    read.depth = (int32_t)(first_frame - branch->frame);
    read.function = (uint32_t)hash_text(site->function, 0) | 1;
    read.line = (uint32_t)hash_number(site->line, read.function) | 1;
    read.measures = branch->kind == BRANCH_VALUE ||
                    compares_variables(&trace->exprs, &trace->exprs.nodes[branch->label]);
    if (read.end == read.first + 1)
      read.compared = compared_character(trace->exprs.nodes, branch->label, JOINED_CONDITION_DEPTH);
    VEC_PUSH(&reads, read);
  }
  return reads;
}
