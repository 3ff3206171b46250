/* The meaning of each operation in ops.def, written plainly. Every faster evaluator is tested
 * against this one, and every answer of the solver is checked by it. */
#include "protocol/expr.h"

#include <math.h>

typedef unsigned __int128 uint128;

const struct op_info op_table[OP_COUNT] = {
#define OP(name, operands, properties) {#name, operands, properties},
#include "protocol/ops.def"
#undef OP
};

union bits32 {
  uint32_t bits;
  float number;
};

union bits64 {
  uint64_t bits;
  double number;
};

static double to_number(uint64_t bits, unsigned width) {
  return width == 32 ? (union bits32){(uint32_t)bits}.number : (union bits64){bits}.number;
}

/* A double has more than twice a float's precision, so rounding twice gives the float's result. */
static uint64_t to_bits(double number, unsigned width) {
  if (isnan(number)) return width == 32 ? 0x7fc00000 : UINT64_C(0x7ff8000000000000);
  if (width == 32) return (union bits32){.number = (float)number}.bits;
  return (union bits64){.number = number}.bits;
}

static uint64_t to_integer(double number, unsigned width, bool is_signed) {
  double whole = trunc(number), limit = ldexp(1, (int)width - is_signed);
  if (!(whole >= (is_signed ? -limit : 0) && whole < limit)) return 0;
  return is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

static uint64_t apply_float(enum op op, unsigned width, unsigned from, uint64_t a, uint64_t b) {
  if (op == OP_SITOFP) {
    int64_t value = sign_extend(a, from);
    return to_bits(width == 32 ? (double)(float)value : (double)value, width);
  }
  if (op == OP_UITOFP) return to_bits(width == 32 ? (double)(float)a : (double)a, width);
  double x = to_number(a, from), y = to_number(b, from);
  // clang-format off
  switch (op) {
  case OP_FADD: return to_bits(x + y, width);
  case OP_FSUB: return to_bits(x - y, width);
  case OP_FMUL: return to_bits(x * y, width);
  case OP_FDIV: return to_bits(x / y, width);
  case OP_FSQRT: return to_bits(x < 0 ? NAN : sqrt(x), width); /* leaves errno alone */
  case OP_FFLOOR: return to_bits(floor(x), width);
  case OP_FCAST: return to_bits(x, width);
  case OP_FPTOSI: return to_integer(x, width, true);
  case OP_FPTOUI: return to_integer(x, width, false);
  case OP_FEQ: return x == y;
  case OP_FLT: return x < y;
  default: return x <= y;
  }
  // clang-format on
}

static uint64_t read_little_endian(const uint8_t *bytes, size_t size, size_t at, unsigned count) {
  uint64_t value = 0;
  for (unsigned i = 0; i < count && at + i < size; i++)
    value |= (uint64_t)bytes[at + i] << (8 * i);
  return value;
}

static uint64_t look_up(const struct node *node, uint64_t index, const uint8_t *tables) {
  size_t element = node->width / 8;
  if (index >= node->arg[2]) return 0;
  return read_little_endian(tables + node->arg[1], element * node->arg[2], index * element,
                            element);
}

static uint64_t apply_integer(const struct node *node, unsigned from, uint64_t a, uint64_t b,
                              uint64_t c) {
  unsigned width = node->width;
  int64_t sa = sign_extend(a, from), sb = sign_extend(b, from);
  // clang-format off
  switch (node->op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_UMULH: return (uint64_t)((uint128)a * b >> width);
  case OP_SMULH: return (uint64_t)((__int128)sa * sb >> width);
  case OP_UDIV: return b ? a / b : UINT64_MAX;
  case OP_SDIV: return sb == 0 ? (sa < 0 ? 1 : UINT64_MAX) : sb == -1 ? -a : (uint64_t)(sa / sb);
  case OP_UREM: return b ? a % b : a;
  case OP_SREM: return sb == 0 ? a : sb == -1 ? 0 : (uint64_t)(sa % sb);
  case OP_UDIVW: return c ? (uint64_t)(((uint128)a << width | b) / c) : UINT64_MAX;
  case OP_AND: return a & b;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_SHL: return b < width ? a << b : 0;
  case OP_LSHR: return b < width ? a >> b : 0;
  case OP_ASHR: return (uint64_t)(sa >> (b < width ? b : 63));
  case OP_CTPOP: return (uint64_t)__builtin_popcountll(a);
  case OP_CTLZ: return a ? (uint64_t)__builtin_clzll(a) - (64 - width) : width;
  case OP_CTTZ: return a ? (uint64_t)__builtin_ctzll(a) : width;
  case OP_ZEXT: return a;
  case OP_SEXT: return (uint64_t)sa;
  case OP_EXTRACT: return a >> node->low;
  case OP_CONCAT: return a << (width - from) | b;
  case OP_SELECT: return a ? b : c;
  case OP_EQ: return a == b;
  case OP_NE: return a != b;
  case OP_ULT: return a < b;
  case OP_ULE: return a <= b;
  case OP_SLT: return sa < sb;
  default: return sa <= sb;
  }
  // clang-format on
}

uint64_t node_apply(const struct node *node, unsigned operand_width, uint64_t a, uint64_t b,
                    uint64_t c, const uint8_t *tables) {
  if (node->op == OP_LOOKUP) return look_up(node, a, tables);
  uint64_t value = op_table[node->op].properties & FLOATS
                       ? apply_float(node->op, node->width, operand_width, a, b)
                       : apply_integer(node, operand_width, a, b, c);
  return value & width_mask(node->width);
}

uint64_t node_evaluate(const struct exprs *exprs, label_t label, const uint64_t *values,
                       const uint8_t *input, size_t input_size) {
  const struct node *node = &exprs->nodes[label];
  if (node->op == OP_CONST) return node->value;
  if (node->op == OP_LENGTH) return input_size;
  if (node->op == OP_INPUT)
    return read_little_endian(input, input_size, node->arg[0], node->width / 8);
  uint64_t operands[3] = {0};
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    operands[i] = values[node->arg[i]];
  return node_apply(node, exprs->nodes[node->arg[0]].width, operands[0], operands[1], operands[2],
                    exprs->tables);
}

static bool is_float_width(unsigned width) { return width == 32 || width == 64; }

/* `of` holds the widths of the operands. */
static bool widths_fit(const struct node *node, const unsigned of[3]) {
  const struct op_info *info = &op_table[node->op];
  unsigned width = node->width;
  // clang-format off
  switch (node->op) {
  case OP_INPUT: case OP_LOOKUP: return width % 8 == 0;
  case OP_LENGTH: return width == 64;
  case OP_ZEXT: case OP_SEXT: return of[0] <= width;
  case OP_EXTRACT: return node->low + width <= of[0];
  case OP_CONCAT: return of[0] + of[1] == width;
  case OP_SELECT: return of[0] == 1 && of[1] == width && of[2] == width;
  case OP_FCAST: return is_float_width(of[0]) && is_float_width(width);
  case OP_SITOFP: case OP_UITOFP: return is_float_width(width);
  case OP_FPTOSI: case OP_FPTOUI: return is_float_width(of[0]);
  default: break;
  }
  // clang-format on
  if (info->properties & FLOATS && !is_float_width(of[0])) return false;
  if (info->properties & COMPARES) return width == 1 && of[0] == of[1];
  for (unsigned i = 0; i < info->operands && i < 3; i++)
    if (of[i] != width) return false;
  return true;
}

bool node_is_valid(const struct exprs *exprs, label_t label, size_t input_size) {
  if (label == 0 || label >= exprs->count) return false;
  const struct node *node = &exprs->nodes[label];
  if (node->op >= OP_COUNT || node->width < 1 || node->width > 64) return false;
  if (node->value & ~width_mask(node->width)) return false;
  unsigned widths[3] = {0};
  for (unsigned i = 0; i < op_table[node->op].operands && i < 3; i++) {
    if (node->arg[i] == 0 || node->arg[i] >= label) return false;
    widths[i] = exprs->nodes[node->arg[i]].width;
  }
  uint64_t bytes = node->width / 8;
  if (node->op == OP_INPUT && node->arg[0] + bytes > input_size) return false;
  if (node->op == OP_LOOKUP && node->arg[1] + bytes * node->arg[2] > exprs->tables_size)
    return false;
  return widths_fit(node, widths);
}
