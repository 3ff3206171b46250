/* Normalizes expressions, and runs them. Instructions come in the order of a walk from the root,
 * and each use of a constant gets its own. So the normalized expression depends neither on labels
 * nor on which constants happen to be equal. */
#include "jigsaw/jit/kernel.h"

#include "jigsaw/core/sparse_array.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <wchar.h>

void kernels_reset(struct kernels *kernels, const uint8_t *tables) {
  kernels->tables = tables;
  kernels->list.count = kernels->instructions.count = 0;
  kernels->arguments.count = kernels->sources.count = 0;
  if (kernels->cached.count < SOLVER_MAX_CACHED_EXPRS) return;
  kernels->cached.count = 0;
  table_free(&kernels->cached_by_hash);
}

void kernels_free(struct kernels *kernels) {
  VEC_FREE(&kernels->list);
  VEC_FREE(&kernels->instructions);
  VEC_FREE(&kernels->arguments);
  VEC_FREE(&kernels->sources);
  VEC_FREE(&kernels->positions);
  VEC_FREE(&kernels->stack);
  VEC_FREE(&kernels->cached);
  VEC_FREE(&kernels->registers);
  VEC_FREE(&kernels->columns);
  table_free(&kernels->cached_by_hash);
}

static uint32_t cost_of(enum op op) {
  if (op == OP_CONST) return SOLVER_WORK_PER_BLOCK_CONSTANT;
  if (op == OP_LOOKUP || op == OP_CTLZ || op == OP_CTTZ) return SOLVER_WORK_PER_BLOCK_LOOKUP;
  if (op_table[op].properties & FLOATS || (op >= OP_UMULH && op <= OP_UDIVW))
    return SOLVER_WORK_PER_BLOCK_SLOW;
  return SOLVER_WORK_PER_BLOCK_SIMPLE;
}

static bool is_emitted(const struct kernels *kernels, const struct kernel *kernel, label_t label) {
  uint32_t position = kernels->positions.items[label];
  return position < kernel->count && kernels->sources.items[kernel->first + position] == label;
}

static void emit(struct kernels *kernels, struct kernel *kernel, const struct node *nodes,
                 label_t label, struct instruction instruction) {
  const struct node *node = &nodes[label];
  uint64_t argument = node->op == OP_CONST ? node->value : 0;
  if (node->op == OP_LOOKUP) argument = (uint64_t)node->arg[2] << 32 | node->arg[1];
  if (node->op == OP_INPUT) argument = (uint64_t)node->arg[0] * LANES;
  instruction.op = node->op;
  instruction.width = node->width;
  instruction.low = node->low;
  VEC_PUSH(&kernels->instructions, instruction);
  VEC_PUSH(&kernels->arguments, argument);
  VEC_PUSH(&kernels->sources, label);
  kernels->positions.items[label] = kernel->count++;
  kernel->cost += cost_of(node->op);
}

/* Emits the node on top of the stack, or pushes an operand that must come first. */
static void step(struct kernels *kernels, struct kernel *kernel, const struct node *nodes) {
  label_t label = kernels->stack.items[kernels->stack.count - 1];
  const struct node *node = &nodes[label];
  unsigned operands = op_table[node->op].operands;
  for (unsigned i = 0; i < operands; i++) {
    if (nodes[node->arg[i]].op == OP_CONST || is_emitted(kernels, kernel, node->arg[i])) continue;
    VEC_PUSH(&kernels->stack, node->arg[i]);
    return;
  }
  struct instruction instruction = {.from = operands ? nodes[node->arg[0]].width : 0};
  for (unsigned i = 0; i < operands && i < 3; i++) {
    if (nodes[node->arg[i]].op == OP_CONST)
      emit(kernels, kernel, nodes, node->arg[i], (struct instruction){0});
    instruction.arg[i] = kernels->positions.items[node->arg[i]];
  }
  emit(kernels, kernel, nodes, label, instruction);
  kernels->stack.count--;
}

static struct normalized_expr expr_of(const struct kernels *kernels, const struct kernel *kernel) {
  return (struct normalized_expr){kernels->instructions.items + kernel->first, kernel->count};
}

static uint32_t find_cached(struct kernels *kernels, struct normalized_expr expr) {
  uint64_t hash = hash_bytes(expr.instructions, expr.count * sizeof *expr.instructions, 0);
  uint64_t *slot = table_at(&kernels->cached_by_hash, hash);
  if (!*slot) {
    VEC_PUSH(&kernels->cached,
             (struct cached_expr){hash, 0, jit_code(kernels->jit, expr, hash, 0)});
    *slot = kernels->cached.count;
  }
  return *slot - 1;
}

uint32_t kernels_add(struct kernels *kernels, const struct node *nodes, label_t root,
                     uint64_t *work) {
  struct kernel kernel = {.first = kernels->instructions.count};
  SPARSE_RESERVE(&kernels->positions, (size_t)root + 1);
  VEC_PUSH(&kernels->stack, root);
  while (kernels->stack.count)
    step(kernels, &kernel, nodes);
  kernel.cached = find_cached(kernels, expr_of(kernels, &kernel));
  VEC_PUSH(&kernels->list, kernel);
  *work += (uint64_t)SOLVER_WORK_PER_NORMALIZED_NODE * kernel.count;
  return kernels->list.count - 1;
}

#ifdef __clang__ /* UBSan reads a signature before the callee, which JIT code lacks */
__attribute__((no_sanitize("function")))
#endif
uint32_t
kernels_run(struct kernels *kernels, uint32_t number, uint32_t lanes, uint32_t penalty,
            uint64_t *work) {
  const struct kernel *kernel = &kernels->list.items[number];
  struct cached_expr *cached = &kernels->cached.items[kernel->cached];
  const uint64_t *arguments = kernels->arguments.items + kernel->first;
  uint64_t cost = SOLVER_WORK_PER_KERNEL_RUN + (uint64_t)kernel->cost * (lanes / LANE_BLOCK);
  *work += cost;
  if (cached->code) {
    kernels->compiled += lanes;
    return cached->code(arguments, kernels->columns.items, kernels->tables, kernels->scores, lanes,
                        penalty);
  }
  struct normalized_expr expr = expr_of(kernels, kernel);
  cached->interpreted_work += cost;
  if (cached->interpreted_work >= SOLVER_JIT_REPORT_INTERVAL) {
    cached->code = jit_code(kernels->jit, expr, cached->hash, cached->interpreted_work);
    cached->interpreted_work = 0;
  }
  kernels->interpreted += lanes;
  VEC_RESERVE(&kernels->registers, expr.count);
  struct kernel_call call = {
      arguments, kernels->columns.items, kernels->tables, kernels->scores, lanes, penalty};
  return interpreter_run(expr, &call, kernels->registers.items, jit_set(kernels->jit));
}

uint32_t kernels_find_score(const struct kernels *kernels, uint32_t score) {
  /* On this platform a wchar_t has 32 bits, and libc searches them with vector code. */
  const wchar_t *scores = (const wchar_t *)kernels->scores;
  return wmemchr(scores, (wchar_t)score, LANES) - scores;
}
