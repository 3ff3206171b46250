/* A shift by 64 or more gives zero in ops.def, and a
 * count that has wrapped below zero is such a shift, so no shift here needs a case split. */
#include "runtime/trace/int128.h"

#include "runtime/trace/operate.h"

static struct term word(uint64_t bits) { return constant(bits, 64); }
static struct term word_of_bit(struct term bit) { return term_resize(bit, 64, false); }
static struct term signs_of(struct term a) { return term_with(OP_ASHR, a, 63); }
static struct term plus(struct term a, struct term b) { return term_binary(OP_ADD, a, b); }

/* Any integer, as one of 128 bits. */
static struct term128 widen(struct term128 a, unsigned width, bool is_signed) {
  if (width > 64) {
    a.high = term_resize(term_extract(a.high, 0, width - 64), 64, is_signed);
    return a;
  }
  struct term low = term_resize(a.low, 64, is_signed);
  return (struct term128){low, is_signed ? signs_of(low) : word(0)};
}

static struct term128 narrow(struct term128 a, unsigned width) {
  if (width > 64) return (struct term128){a.low, term_with(OP_AND, a.high, width_mask(width - 64))};
  return (struct term128){term_resize(a.low, width, false), word(0)};
}

static struct term128 by_halves(enum op op, struct term128 a, struct term128 b) {
  return (struct term128){term_binary(op, a.low, b.low), term_binary(op, a.high, b.high)};
}

static struct term128 choose(struct term condition, struct term128 a, struct term128 b) {
  return (struct term128){term_select(condition, a.low, b.low),
                          term_select(condition, a.high, b.high)};
}

static struct term128 add(enum op op, struct term128 a, struct term128 b) {
  struct term128 sum = by_halves(op, a, b);
  struct term carry = overflows(op == OP_ADD ? DO_UADD_OVERFLOWS : DO_USUB_OVERFLOWS, a.low, b.low);
  sum.high = term_binary(op, sum.high, word_of_bit(carry));
  return sum;
}

static struct term128 multiply(struct term128 a, struct term128 b) {
  struct term high = term_binary(OP_UMULH, a.low, b.low);
  high = plus(high, term_binary(OP_MUL, a.low, b.high));
  high = plus(high, term_binary(OP_MUL, a.high, b.low));
  return (struct term128){term_binary(OP_MUL, a.low, b.low), high};
}

static struct term128 shift_left(struct term128 a, struct term count) {
  struct term high = term_binary(OP_SHL, a.high, count);
  high = term_or(high, term_binary(OP_LSHR, a.low, term_binary(OP_SUB, word(64), count)));
  high = term_or(high, term_binary(OP_SHL, a.low, term_with(OP_SUB, count, 64)));
  return (struct term128){term_binary(OP_SHL, a.low, count), high};
}

static struct term128 shift_right(enum op op, struct term128 a, struct term count) {
  struct term near = term_binary(OP_LSHR, a.low, count);
  near = term_or(near, term_binary(OP_SHL, a.high, term_binary(OP_SUB, word(64), count)));
  struct term far = term_binary(op, a.high, term_with(OP_SUB, count, 64));
  return (struct term128){term_select(term_with(OP_ULT, count, 64), near, far),
                          term_binary(op, a.high, count)};
}

static struct term compare(enum op op, struct term128 a, struct term128 b) {
  if (op == OP_EQ || op == OP_NE) {
    struct term128 halves = by_halves(op, a, b);
    return term_binary(op == OP_EQ ? OP_AND : OP_OR, halves.low, halves.high);
  }
  struct term above = term_binary(op == OP_SLT || op == OP_SLE ? OP_SLT : OP_ULT, a.high, b.high);
  struct term below = term_binary(op == OP_SLT || op == OP_ULT ? OP_ULT : OP_ULE, a.low, b.low);
  return term_or(above, term_and(term_binary(OP_EQ, a.high, b.high), below));
}

static struct term128 negate_if(struct term condition, struct term128 a) {
  if (is_constant(condition, 0)) return a;
  return choose(condition, add(OP_SUB, (struct term128){word(0), word(0)}, a), a);
}

/* Only by a divisor that fits in 64 bits in this run. */
static bool divide(enum op op, struct term128 a, struct term128 b, struct term128 *result) {
  bool is_signed = op == OP_SDIV || op == OP_SREM;
  struct term a_negative = is_signed ? term_is_negative(a.high) : constant(0, 1);
  struct term b_negative = is_signed ? term_is_negative(b.high) : constant(0, 1);
  a = negate_if(a_negative, a);
  b = negate_if(b_negative, b);
  if (b.high.bits) return false;
  struct term operands[] = {term_binary(OP_UREM, a.high, b.low), a.low, b.low};
  struct term low = term_node((struct node){.op = OP_UDIVW, .width = 64}, operands);
  if (op == OP_UREM || op == OP_SREM) {
    struct term rest = term_binary(OP_SUB, a.low, term_binary(OP_MUL, low, b.low));
    *result = negate_if(a_negative, (struct term128){rest, word(0)});
  } else {
    struct term128 quotient = {low, term_binary(OP_UDIV, a.high, b.low)};
    *result = negate_if(term_binary(OP_XOR, a_negative, b_negative), quotient);
  }
  return true;
}

static struct term count_zeros(enum op op, struct term first, struct term second) {
  struct term beyond = term_with(OP_ADD, term_unary(op, second, 64), 64);
  struct term within = term_unary(op, first, 64);
  return term_select(term_with(OP_EQ, first, 0), beyond, within);
}

static struct term128 swap_bytes(struct term128 a) {
  struct operation swap = {DO_BSWAP, 64, 64, 0};
  return (struct term128){operate(swap, a.high, a.high, a.high),
                          operate(swap, a.low, a.low, a.low)};
}

static struct term128 funnel_shift(bool leftward, struct term128 high, struct term128 low,
                                   struct term count) {
  count = term_with(OP_AND, count, 127);
  struct term rest = term_binary(OP_SUB, word(128), count);
  struct term128 upper = shift_left(high, leftward ? count : rest);
  return by_halves(OP_OR, upper, shift_right(OP_LSHR, low, leftward ? rest : count));
}

static bool takes_signed(unsigned code) {
  return code == OP_SEXT || code == OP_SLT || code == OP_SLE || code == OP_SDIV ||
         code == OP_SREM || code == DO_ASHR || code == DO_ABS || code == DO_SMIN || code == DO_SMAX;
}

static bool compute(unsigned code, unsigned width, struct term128 a, struct term128 b,
                    struct term128 c, struct term128 *result) {
  *result = (struct term128){word(0), word(0)};
  bool shifts = code == DO_SHL || code == DO_SHL_NSW || code == DO_LSHR || code == DO_ASHR;
  if (shifts && (b.high.bits || b.low.bits >= width)) return true;
  // clang-format off
  switch (code) {
  case OP_ZEXT: case OP_SEXT: case OP_EXTRACT: *result = a; break;
  case OP_AND: case OP_OR: case OP_XOR: *result = by_halves(code, a, b); break;
  case OP_ADD: case DO_ADD_NSW: *result = add(OP_ADD, a, b); break;
  case OP_SUB: case DO_SUB_NSW: *result = add(OP_SUB, a, b); break;
  case OP_MUL: case DO_MUL_NSW: *result = multiply(a, b); break;
  case OP_UDIV: case OP_SDIV: case OP_UREM: case OP_SREM: return divide(code, a, b, result);
  case DO_SHL: case DO_SHL_NSW: *result = shift_left(a, b.low); break;
  case DO_LSHR: *result = shift_right(OP_LSHR, a, b.low); break;
  case DO_ASHR: *result = shift_right(OP_ASHR, a, b.low); break;
  case OP_EQ: case OP_NE: case OP_ULT: case OP_ULE: case OP_SLT: case OP_SLE:
    result->low = compare(code, a, b); break;
  case DO_ABS: *result = negate_if(term_is_negative(a.high), a); break;
  case DO_SMIN: *result = choose(compare(OP_SLT, a, b), a, b); break;
  case DO_SMAX: *result = choose(compare(OP_SLT, a, b), b, a); break;
  case DO_UMIN: *result = choose(compare(OP_ULT, a, b), a, b); break;
  case DO_UMAX: *result = choose(compare(OP_ULT, a, b), b, a); break;
  case DO_USUB_OVERFLOWS: result->low = compare(OP_ULT, a, b); break;
  case DO_UADD_OVERFLOWS: result->low = compare(OP_ULT, narrow(add(OP_ADD, a, b), width), a); break;
  case OP_CTPOP:
    result->low = plus(term_unary(code, a.low, 64), term_unary(code, a.high, 64)); break;
  case OP_CTLZ: result->low = count_zeros(code, a.high, a.low); return width == 128;
  case OP_CTTZ: result->low = count_zeros(code, a.low, a.high); return width == 128;
  case DO_BSWAP: *result = swap_bytes(a); return width == 128;
  case DO_FSHL: case DO_FSHR:
    *result = funnel_shift(code == DO_FSHL, a, b, c.low); return width == 128;
  default: return false;
  }
  // clang-format on
  return true;
}

bool operate_on_int128(struct operation operation, struct term128 a, struct term128 b,
                       struct term128 c, struct term128 *result) {
  if (operation.code == OP_SELECT) {
    *result = choose(a.low, b, c);
    return true;
  }
  bool is_signed = takes_signed(operation.code);
  a = widen(a, operation.width, is_signed);
  if (operation.width > 64) b = widen(b, operation.width, is_signed);
  if (!compute(operation.code, operation.width, a, b, c, result)) return false;
  *result = narrow(*result, operation.result_width);
  return true;
}
