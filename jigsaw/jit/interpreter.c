/* Each instruction is a plain loop over a block of lanes, which the C compiler vectorises once for
 * each instruction set. An operation that has no vector form goes to the reference evaluator. */
#include "jigsaw/jit/interpreter.h"

#include "jigsaw/core/bits.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static void apply_reference(const struct instruction *instruction, uint64_t argument,
                            const uint8_t *tables, const uint64_t *const operands[3],
                            uint64_t *result) {
  struct node node = {.arg = {0, (uint32_t)argument, argument >> 32},
                      .op = instruction->op,
                      .width = instruction->width};
  for (int i = 0; i < LANE_BLOCK; i++)
    result[i] = node_apply(&node, instruction->from, operands[0][i], operands[1][i], operands[2][i],
                           tables);
}

ALWAYS_INLINE uint64_t count_ones(uint64_t x) {
  x -= x >> 1 & 0x5555555555555555;
  x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
  x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
  x += x >> 8;
  x += x >> 16;
  return (x + (x >> 32)) & 127;
}

#define EACH_LANE(value)                                                                           \
  for (int i = 0; i < LANE_BLOCK; i++)                                                             \
    result[i] = (value);                                                                           \
  return true

/* Returns false for an operation that it leaves to the reference. */
ALWAYS_INLINE bool apply(const struct instruction *instruction, const uint64_t *a,
                         const uint64_t *b, const uint64_t *c, uint64_t *restrict result) {
  uint64_t width = instruction->width, low = instruction->low, split = width - instruction->from;
  uint64_t mask = width_mask(width), sign = sign_bit(instruction->from);
  // clang-format off
  switch (instruction->op) {
  case OP_ADD: EACH_LANE((a[i] + b[i]) & mask);
  case OP_SUB: EACH_LANE((a[i] - b[i]) & mask);
  case OP_MUL: EACH_LANE(a[i] * b[i] & mask);
  case OP_AND: EACH_LANE(a[i] & b[i]);
  case OP_OR: EACH_LANE(a[i] | b[i]);
  case OP_XOR: EACH_LANE(a[i] ^ b[i]);
  case OP_SHL: EACH_LANE(a[i] << (b[i] & 63) & mask & -(uint64_t)(b[i] < width));
  case OP_LSHR: EACH_LANE(a[i] >> (b[i] & 63) & -(uint64_t)(b[i] < width));
  case OP_ASHR:
    EACH_LANE((((a[i] ^ sign) >> MIN(b[i], width - 1)) - (sign >> MIN(b[i], width - 1))) & mask);
  case OP_CTPOP: EACH_LANE(count_ones(a[i]));
  case OP_ZEXT: EACH_LANE(a[i]);
  case OP_SEXT: EACH_LANE(((a[i] ^ sign) - sign) & mask);
  case OP_EXTRACT: EACH_LANE(a[i] >> low & mask);
  case OP_CONCAT: EACH_LANE(a[i] << split | b[i]);
  case OP_SELECT: EACH_LANE(bits_blend(-a[i], b[i], c[i]));
  case OP_EQ: EACH_LANE(a[i] == b[i]);
  case OP_NE: EACH_LANE(a[i] != b[i]);
  case OP_ULT: EACH_LANE(a[i] < b[i]);
  case OP_ULE: EACH_LANE(a[i] <= b[i]);
  case OP_SLT: EACH_LANE((a[i] ^ sign) < (b[i] ^ sign));
  case OP_SLE: EACH_LANE((a[i] ^ sign) <= (b[i] ^ sign));
  default: return false;
  }
  // clang-format on
}

ALWAYS_INLINE void load(const uint8_t *column, uint64_t *restrict result) {
  for (int i = 0; i < LANE_BLOCK; i++)
    result[i] = column[i];
}

ALWAYS_INLINE uint32_t add_scores(const uint64_t *results, uint32_t penalty,
                                  uint32_t *restrict scores) {
  uint32_t lowest = UINT32_MAX;
  for (int i = 0; i < LANE_BLOCK; i++) {
    uint32_t result = results[i], cost = result ? result | penalty : 0, room = ~scores[i];
    scores[i] += MIN(cost, room);
    lowest = MIN(lowest, scores[i]);
  }
  return lowest;
}

ALWAYS_INLINE uint32_t interpret(struct normalized_expr expr, const struct kernel_call *call,
                                 struct lane_block *registers) {
  for (uint32_t k = 0; k < expr.count; k++) {
    uint64_t argument = call->arguments[k];
    if (expr.instructions[k].op != OP_CONST) continue;
    for (int i = 0; i < LANE_BLOCK; i++)
      registers[k].lane[i] = argument;
  }
  uint32_t lowest = UINT32_MAX;
  for (uint32_t first = 0; first < call->lanes; first += LANE_BLOCK) {
    for (uint32_t k = 0; k < expr.count; k++) {
      const struct instruction *instruction = &expr.instructions[k];
      if (instruction->op == OP_CONST) continue;
      const uint64_t *a = registers[instruction->arg[0]].lane;
      const uint64_t *b = registers[instruction->arg[1]].lane;
      const uint64_t *c = registers[instruction->arg[2]].lane;
      if (instruction->op == OP_INPUT)
        load(call->columns + call->arguments[k] + first, registers[k].lane);
      else if (!apply(instruction, a, b, c, registers[k].lane))
        apply_reference(instruction, call->arguments[k], call->tables,
                        (const uint64_t *const[]){a, b, c}, registers[k].lane);
    }
    uint32_t score =
        add_scores(registers[expr.count - 1].lane, call->penalty, call->scores + first);
    lowest = MIN(lowest, score);
  }
  return lowest;
}

/* A copy of the interpreter for each vector extension. */
#define DEFINE_COPY(extension, features)                                                           \
  __attribute__((target(features))) static uint32_t interpret_##extension(                         \
      struct normalized_expr expr, const struct kernel_call *call, struct lane_block *registers) { \
    return interpret(expr, call, registers);                                                       \
  }
VECTOR_EXTENSIONS(DEFINE_COPY)

#define CALL_COPY(extension, features)                                                             \
  if (set == (extension)) return interpret_##extension(expr, call, registers);

uint32_t interpreter_run(struct normalized_expr expr, const struct kernel_call *call,
                         struct lane_block *registers, enum instruction_set set) {
  VECTOR_EXTENSIONS(CALL_COPY)
  return interpret(expr, call, registers);
}
