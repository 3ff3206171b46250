/* The start of a traced process and of its run, and what the rest of the runtime asks of it. */
#include "runtime/trace/tracer.h"

#include "runtime/base/test_state.h"
#include "runtime/trace/address.h"
#include "runtime/trace/objects.h"
#include "runtime/trace/record.h"
#include "runtime/trace/wide_labels.h"
#include "support/tuning.h"

/* The shadow comes last, because having one is what selects the traced bodies. */
bool tracer_init(void) {
  return __symsan_shadow.flags || (nodes_init() && record_init() && objects_init() &&
                                   address_init() && wide_labels_init() && shadow_init());
}

void tracer_begin(struct trace *trace, const uint8_t *input, size_t length, size_t labelled_size) {
  if (!__symsan_shadow.flags) return;
  trace->header.node_count = 1;
  trace->nodes[0] = (struct node){0};
  tracer.nodes = trace->nodes;
  tracer.input = input;
  tracer.length = length;
  tracer.labelled_size = labelled_size;
  tracer.window = trace->header.window;
  tracer.operation_limit =
      trace->header.site_limit ? TRACER_OPERATIONS_PER_NODE * trace->header.site_limit : UINT32_MAX;
  tracer.self_check = trace->header.self_check;
  tracer.aim_faults = trace->header.aim_faults;
  tracer.trace = trace;
}

size_t tracer_sparse_tables(struct extent tables[static TRACER_SPARSE_TABLES]) {
  if (!__symsan_shadow.flags) return 0;
  tables[0] = shadow_extent();
  tables[1] = nodes_extent();
  return TRACER_SPARSE_TABLES;
}

void tracer_undo_run(void) {
  if (!tracer.trace) return;
  shadow_empty();
  nodes_empty();
}

void tracer_label_file(uint64_t device, uint64_t inode) {
  if (!tracer.trace) return;
  tracer.device = device;
  tracer.inode = inode;
  tracer.has_file = true;
}

void tracer_label_memory(const void *address, size_t offset, size_t size) {
  if (tracer.trace) shadow_label_input(address, offset, size);
}

void tracer_label_length(const void *address, size_t size, size_t element_size, int64_t extra) {
  if (!tracer.trace) return;
  struct term count = term_with(OP_ADD, term_with(OP_UDIV, term_length(), element_size), extra);
  shadow_store(address, term_resize(count, 8 * size, false));
}

/* `use` has the reason, and whether it is incidental. */
static void freeze_bytes(uint32_t offset, uint32_t size, struct freeze use) {
  struct trace *trace = tracer.trace;
  uint32_t count = smaller(trace->header.freeze_count, TRACE_MAX_FREEZES);
  for (struct freeze *freeze = trace->freezes + count; freeze-- > trace->freezes;)
    if (freeze->reason == use.reason && offset - freeze->offset <= freeze->size) {
      freeze->size = larger(freeze->size, offset + size - freeze->offset);
      freeze->is_incidental &= use.is_incidental;
      return;
    }
  uint32_t index = __atomic_fetch_add(&trace->header.freeze_count, 1, __ATOMIC_RELAXED);
  if (index < TRACE_MAX_FREEZES)
    trace->freezes[index] = (struct freeze){offset, size, use.reason, use.is_incidental};
}

static void freeze_leaves(label_t label, struct freeze use, unsigned *visits_left) {
  if (!*visits_left) return;
  --*visits_left;
  const struct node *node = &tracer.nodes[label];
  if (node->op == OP_INPUT) freeze_bytes(node->arg[0], node->width / 8, use);
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    freeze_leaves(node->arg[i], use, visits_left);
}

static void freeze_text(const char *text, struct freeze use) {
  if (!tracer.trace || !text) return;
  do {
    byte_label_t byte_label;
    shadow_read(text, &byte_label, 1);
    byte_labels_validate(&byte_label, (const uint8_t *)text, 1);
    unsigned visits_left = TRACER_FREEZE_VISITS;
    if (byte_label & BYTE_OF_INPUT)
      freeze_bytes(byte_label & ~BYTE_OF_INPUT, 1, use);
    else if (byte_label)
      freeze_leaves(byte_label_node(byte_label), use, &visits_left);
  } while (*text++);
}

void tracer_freeze(const char *text, enum freeze_reason reason) {
  freeze_text(text, (struct freeze){.reason = reason, .is_incidental = __symsan_in_test});
}

void tracer_freeze_read_path(const char *path) {
  freeze_text(path, (struct freeze){.reason = FREEZE_PATH, .is_incidental = true});
}

uint64_t tracer_activity(void) {
  if (!tracer.trace) return 0;
  return (uint64_t)tracer.trace->header.node_count + tracer.trace->header.branch_count;
}
