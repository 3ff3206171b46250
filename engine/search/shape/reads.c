#include "engine/search/shape/reads.h"

#include "support/hash.h"
#include "support/tuning.h"

#include <sys/param.h>

static void note_input(const struct node *node, void *context) {
  struct input_read *read = context;
  read->at = MAX(read->at, node->arg[0]);
  read->first = MIN(read->first, node->arg[0]);
  read->end = MAX(read->end, node->arg[0] + node->width / 8);
}

/* Whether it orders two values, of which neither is a constant. */
static bool compares_variables(const struct exprs *exprs, const struct node *node) {
  return op_orders(node->op) && exprs->nodes[node->arg[0]].op != OP_CONST &&
         exprs->nodes[node->arg[1]].op != OP_CONST;
}

/* The optimiser joins such a test with others, as with that for the input's end. */
static uint8_t compared_character(const struct node *nodes, label_t label, int depth) {
  const struct node *node = &nodes[label];
  if (node->op == OP_EQ || node->op == OP_NE) {
    const struct node *constant = &nodes[node->arg[nodes[node->arg[1]].op == OP_CONST]];
    return constant->op == OP_CONST && constant->value <= UINT8_MAX ? constant->value : 0;
  }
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
    struct input_read read = {.first = UINT32_MAX, .branch = branch - trace->branches.items};
    trace_visit_inputs(trace, branch->label, FIELD_NODES, note_input, &read);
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
