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

input_reads_t reads_of_trace(struct trace_copy *trace, const struct sites *sites, size_t size) {
  input_reads_t reads = {0};
  uint32_t first_frame = 0;
  VEC_EACH (branch, &trace->branches) {
    const struct site_info *site = sites_at(sites, branch->site);
    if (reads.count == SHAPE_MAX_READS) break;
    if (!site || branch->in_test || branch->kind == BRANCH_FAULT || branch->kind == BRANCH_OPTION)
      continue;
    struct input_read read = {.first = UINT32_MAX};
    trace_visit_inputs(trace, branch->label, FIELD_NODES, note_input, &read);
    if (!read.end || read.at > size) continue;
    if (!reads.count) first_frame = branch->frame;
    read.depth = (int32_t)(first_frame - branch->frame);
    read.function = (uint32_t)hash_text(site->function, 0) | 1;
    read.line = (uint32_t)hash_number(site->line, read.function) | 1;
    read.measures = branch->kind == BRANCH_VALUE ||
                    compares_variables(&trace->exprs, &trace->exprs.nodes[branch->label]);
    VEC_PUSH(&reads, read);
  }
  return reads;
}
