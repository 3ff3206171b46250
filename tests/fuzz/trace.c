/* A trace that a test process made up goes through the engine's checks and then the solver, whose
 * answers must stay within the input. Eight bytes describe a node, in a way that often makes it
 * valid; every node is also a branch. */
#include "engine/execute/trace_copy.h"
#include "jigsaw/jigsaw.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MAX_NODES = 48, NODE_BYTES = 8, TABLE_BYTES = 32, WORK_LIMIT = 2000000 };

static const uint8_t input[12] = "made-up text";

static void make_up(struct trace *trace, const uint8_t *data, size_t size) {
  static const uint8_t widths[] = {1, 8, 16, 32, 64, 7, 0, 65};
  uint32_t count = 1;
  for (; size >= NODE_BYTES && count < MAX_NODES; data += NODE_BYTES, size -= NODE_BYTES, count++) {
    struct node node = {.op = data[0] % (OP_COUNT + 1), .width = widths[data[1] % 8]};
    if (node.op == OP_EXTRACT) node.low = data[1] / 8;
    unsigned used = node.op == OP_INPUT    ? 1
                    : node.op == OP_LOOKUP ? 3
                    : node.op < OP_COUNT   ? op_table[node.op].operands
                                           : 0;
    for (unsigned i = 0; i < used; i++)
      node.arg[i] = data[2 + i] % (count + 1);
    node.value =
        ((uint64_t)(int8_t)data[5] << data[6] % 64) & width_mask(node.width + data[6] / 255);
    trace->nodes[count] = node;
    trace->branches[count - 1] =
        (struct branch){.label = count, .kind = data[7] % (BRANCH_KIND_COUNT + 1), .site = data[7]};
  }
  trace->header = (struct trace_header){
      .node_count = count, .branch_count = count - 1, .tables_size = TABLE_BYTES};
  for (int i = 0; i < TABLE_BYTES; i++)
    trace->tables[i] = i * 37;
}

static void solve(struct jigsaw *solver, const struct trace_copy *copy) {
  label_t constraints[MAX_NODES] = {0};
  struct query queries[MAX_NODES] = {0};
  struct answer answers[MAX_NODES];
  struct path path = {.exprs = copy->exprs,
                      .input = input,
                      .input_size = sizeof input,
                      .length = sizeof input,
                      .max_length = 2 * sizeof input,
                      .constraints = constraints};
  size_t count = 0;
  VEC_EACH (branch, &copy->branches) {
    queries[count++] = (struct query){.label = branch->label,
                                      .prefix = path.constraint_count,
                                      .value = copy->exprs.nodes[branch->label].value,
                                      .differs = true,
                                      .use_z3 = branch->site >= 250,
                                      .optimist = true};
    if (branch->kind == BRANCH_IF || branch->kind == BRANCH_VALUE)
      constraints[path.constraint_count++] = branch->label;
  }
  jigsaw_solve(solver, &path, queries, count, 1, WORK_LIMIT, answers);
  for (const struct answer *answer = answers; answer < answers + count; answer++) {
    REQUIRE(answer->status < ANSWER_SOLVED || answer->length <= path.max_length);
    for (uint32_t i = 0; i < answer->patch_count; i++)
      REQUIRE(answer->patches[i].offset < sizeof input);
    free(answer->patches);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct trace *trace;
  static struct jigsaw *solver;
  if (!trace) trace = xcalloc(1, sizeof *trace), solver = jigsaw_create(NULL);
  make_up(trace, data, size);
  struct trace_copy copy = {0};
  trace_copy_load(&copy, trace, sizeof input);
  solve(solver, &copy);
  trace_copy_free(&copy);
  return 0;
}
