/* Takes the shape out of an expression, and decides how each batch is run. Instructions come in the
 * order of a walk from the root and each use of a constant gets its own, so a shape depends neither
 * on labels nor on which constants happen to be equal. */
#include "jigsaw/kernel.h"

#include "jigsaw/sparse.h"
#include "support/hash.h"

#include <wchar.h>

enum {
  WORK_PER_INSTRUCTION = 25,
  WORK_PER_RUN = 20,
  REPORT_HEAT = 40000, /* the JIT hears of a shape once for so much work */
  MAX_KNOWN = 1 << 16,
};

void kernels_reset(struct kernels *kernels, const uint8_t *tables) {
  kernels->tables = tables;
  kernels->list.count = kernels->instructions.count = 0;
  kernels->arguments.count = kernels->sources.count = 0;
  if (kernels->known.count < MAX_KNOWN) return;
  kernels->known.count = 0;
  table_free(&kernels->known_by_hash);
}

void kernels_free(struct kernels *kernels) {
  VEC_FREE(&kernels->list);
  VEC_FREE(&kernels->instructions);
  VEC_FREE(&kernels->arguments);
  VEC_FREE(&kernels->sources);
  VEC_FREE(&kernels->positions);
  VEC_FREE(&kernels->stack);
  VEC_FREE(&kernels->known);
  VEC_FREE(&kernels->registers);
  VEC_FREE(&kernels->columns);
  table_free(&kernels->known_by_hash);
}

static uint32_t cost_of(enum op op) {
  if (op == OP_CONST) return 1;
  if (op == OP_LOOKUP || op == OP_CTLZ || op == OP_CTTZ) return 90;
  if (op_table[op].properties & FLOATS || (op >= OP_UMULH && op <= OP_UDIVW)) return 150;
  return 7;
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

static struct shape shape_of(const struct kernels *kernels, const struct kernel *kernel) {
  return (struct shape){kernels->instructions.items + kernel->first, kernel->count};
}

static uint32_t recall(struct kernels *kernels, struct shape shape) {
  uint64_t hash = hash_bytes(shape.instructions, shape.count * sizeof *shape.instructions, 0);
  uint64_t *entry = table_at(&kernels->known_by_hash, hash);
  if (!*entry) {
    VEC_PUSH(&kernels->known,
             (struct known_shape){hash, 0, jit_code(kernels->jit, shape, hash, 0)});
    *entry = kernels->known.count;
  }
  return *entry - 1;
}

uint32_t kernels_add(struct kernels *kernels, const struct node *nodes, label_t root,
                     uint64_t *work) {
  struct kernel kernel = {.first = kernels->instructions.count};
  SPARSE_RESERVE(&kernels->positions, (size_t)root + 1);
  VEC_PUSH(&kernels->stack, root);
  while (kernels->stack.count)
    step(kernels, &kernel, nodes);
  kernel.known = recall(kernels, shape_of(kernels, &kernel));
  VEC_PUSH(&kernels->list, kernel);
  *work += (uint64_t)WORK_PER_INSTRUCTION * kernel.count;
  return kernels->list.count - 1;
}

#ifdef __clang__ /* its check of a call reads a signature before the code, which ours lacks */
__attribute__((no_sanitize("function")))
#endif
uint32_t
kernels_run(struct kernels *kernels, uint32_t number, uint32_t lanes, uint32_t penalty,
            uint64_t *work) {
  const struct kernel *kernel = &kernels->list.items[number];
  struct known_shape *known = &kernels->known.items[kernel->known];
  const uint64_t *arguments = kernels->arguments.items + kernel->first;
  uint64_t cost = WORK_PER_RUN + (uint64_t)kernel->cost * (lanes / LANE_BLOCK);
  *work += cost;
  if (known->code) {
    kernels->compiled += lanes;
    return known->code(arguments, kernels->columns.items, kernels->tables, kernels->scores, lanes,
                       penalty);
  }
  struct shape shape = shape_of(kernels, kernel);
  known->heat += cost;
  if (known->heat >= REPORT_HEAT) {
    known->code = jit_code(kernels->jit, shape, known->hash, known->heat);
    known->heat = 0;
  }
  kernels->interpreted += lanes;
  VEC_RESERVE(&kernels->registers, shape.count);
  struct batch batch = {arguments, kernels->columns.items, kernels->tables, kernels->scores, lanes,
                        penalty};
  return shape_interpret(shape, &batch, kernels->registers.items, jit_set(kernels->jit));
}

uint32_t kernels_find_score(const struct kernels *kernels, uint32_t score) {
  /* On this platform a wchar_t has 32 bits, and libc searches them with vector code. */
  const wchar_t *scores = (const wchar_t *)kernels->scores;
  return wmemchr(scores, (wchar_t)score, LANES) - scores;
}
