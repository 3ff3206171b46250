#include "jigsaw/core/transfer_forward.h"

static struct abstract_value add(const struct abstract_value *a, const struct abstract_value *b,
                                 bool carry, unsigned width) {
  int128 low = (int128)a->low + b->low + carry;
  struct abstract_value sum = abstract_range(low, low + a->span + b->span, width);
  /* A bit is known if both operands' bits are, and the least and the greatest sum agree on it. */
  uint64_t least = a->ones + b->ones + carry, greatest = ~a->zeros + ~b->zeros + carry;
  uint64_t known = abstract_known_bits(a) & abstract_known_bits(b) & ~(least ^ greatest);
  sum.ones = least & known;
  sum.zeros = ~least & known;
  return sum;
}

static struct abstract_value complement(const struct abstract_value *a, unsigned width) {
  return (struct abstract_value){a->ones, a->zeros, ~(a->low + a->span) & width_mask(width),
                                 a->span};
}

static struct interval signed_product(const struct abstract_value *a,
                                      const struct abstract_value *b, unsigned width) {
  struct interval x = signed_interval(a, width), y = signed_interval(b, width);
  int128 p = x.min * y.min, q = x.min * y.max, r = x.max * y.min, s = x.max * y.max;
  return (struct interval){MIN(MIN(p, q), MIN(r, s)), MAX(MAX(p, q), MAX(r, s))};
}

static struct abstract_value multiply(const struct abstract_value *a,
                                      const struct abstract_value *b, unsigned width) {
  struct interval x = unsigned_interval(a, width), y = unsigned_interval(b, width);
  struct interval both = signed_product(a, b, width);
  struct abstract_value product = abstract_narrower(
      abstract_range(both.min, both.max, width),
      abstract_range((int128)((uint128)x.min * y.min), (int128)((uint128)x.max * y.max), width));
  /* Low bits that are known in both factors are known in the product. Each trailing zero of one
   * factor adds a bit to those of the other. */
  unsigned count = MIN(trailing_zeros(~abstract_known_bits(a)) + trailing_zeros(~b->zeros),
                       trailing_zeros(~abstract_known_bits(b)) + trailing_zeros(~a->zeros));
  uint64_t known = width_mask(MIN(width, count));
  product.ones = a->ones * b->ones & known;
  product.zeros = known & ~product.ones;
  return product;
}

static struct abstract_value divide(enum op op, const struct abstract_value *a,
                                    const struct abstract_value *b, unsigned width) {
  bool is_signed = op == OP_SDIV || op == OP_SREM;
  struct interval x = interval_of(a, width, is_signed), y = interval_of(b, width, is_signed);
  if (op == OP_UREM || op == OP_SREM) {
    int128 limit = y.min > 0 ? y.max - 1 : width_mask(width);
    return abstract_range(MAX(MIN(x.min, 0), -limit), MIN(MAX(x.max, 0), limit), width);
  }
  if (y.min <= 0) return abstract_top(width);
  return abstract_range(x.min / (x.min < 0 ? y.min : y.max), x.max / (x.max < 0 ? y.max : y.min),
                        width);
}

static struct abstract_value shift(enum op op, const struct abstract_value *a,
                                   const struct abstract_value *b, unsigned width) {
  uint64_t mask = width_mask(width);
  struct interval by = unsigned_interval(b, width), x = interval_of(a, width, op == OP_ASHR);
  unsigned least = MIN(by.min, width), most = MIN(by.max, width);
  struct abstract_value result;
  if (op == OP_SHL) {
    struct abstract_value factor = abstract_range((int128)1 << least, (int128)1 << most, width);
    result = multiply(a, &factor, width);
    result.zeros |= width_mask(MIN(width, trailing_zeros(~a->zeros) + least));
    if (least != most) return result;
    result.zeros |= shift_left(a->zeros, least) & mask;
    result.ones = shift_left(a->ones, least) & mask;
    return result;
  }
  result = abstract_range(x.min >> (x.min < 0 ? least : most), x.max >> (x.max < 0 ? most : least),
                          width);
  if (least != most) return result;
  result.zeros = shift_right(a->zeros, least);
  result.ones = shift_right(a->ones, least);
  return result;
}

static struct abstract_value bitwise(enum op op, const struct abstract_value *a,
                                     const struct abstract_value *b, unsigned width) {
  uint64_t x = unsigned_interval(a, width).max, y = unsigned_interval(b, width).max;
  struct abstract_value result = abstract_range(0, op == OP_AND ? MIN(x, y) : (int128)x + y, width);
  if (op == OP_AND) {
    result.zeros = a->zeros | b->zeros, result.ones = a->ones & b->ones;
  } else if (op == OP_OR) {
    result.zeros = a->zeros & b->zeros, result.ones = a->ones | b->ones;
  } else {
    if (b->ones == width_mask(width)) return complement(a, width);
    uint64_t known = abstract_known_bits(a) & abstract_known_bits(b);
    result.ones = (a->ones ^ b->ones) & known, result.zeros = known & ~result.ones;
  }
  return result;
}

static struct abstract_value resize(const struct node *node, unsigned from,
                                    const struct abstract_value *a) {
  struct interval x = interval_of(a, from, node->op == OP_SEXT);
  if (node->op == OP_EXTRACT) x = (struct interval){a->low, (int128)a->low + a->span};
  struct abstract_value result =
      abstract_range(x.min >> node->low, x.max >> node->low, node->width);
  result.zeros = a->zeros >> node->low & width_mask(node->width);
  result.ones = a->ones >> node->low & width_mask(node->width);
  return result;
}

static struct abstract_value concatenate(const struct abstract_value *a,
                                         const struct abstract_value *b, unsigned from,
                                         unsigned width) {
  unsigned by = width - from;
  struct interval x = unsigned_interval(a, from), y = unsigned_interval(b, by);
  struct abstract_value result = abstract_range(x.min << by | y.min, x.max << by | y.max, width);
  result.zeros = shift_left(a->zeros, by) | b->zeros;
  result.ones = shift_left(a->ones, by) | b->ones;
  return result;
}

static struct abstract_value compare(enum op op, const struct abstract_value *a,
                                     const struct abstract_value *b, unsigned width) {
  bool always = false, never = false;
  if (op == OP_EQ || op == OP_NE) {
    struct abstract_value both = *a;
    bool apart = !abstract_meet(&both, b, width), same = !apart && !a->span && !b->span;
    always = op == OP_EQ ? same : apart;
    never = op == OP_EQ ? apart : same;
  } else {
    bool is_signed = op == OP_SLT || op == OP_SLE, strict = op == OP_ULT || op == OP_SLT;
    struct interval x = interval_of(a, width, is_signed), y = interval_of(b, width, is_signed);
    always = x.max + strict <= y.min;
    never = x.min + strict > y.max;
  }
  return always || never ? abstract_constant(always, 1) : abstract_top(1);
}

static struct abstract_value transfer(const struct node *node, unsigned from,
                                      const struct abstract_value *a,
                                      const struct abstract_value *b,
                                      const struct abstract_value *c) {
  unsigned width = node->width;
  // clang-format off
  switch (node->op) {
  case OP_ADD: return add(a, b, false, width);
  case OP_SUB: {
    struct abstract_value negated = complement(b, width);
    return add(a, &negated, true, width);
  }
  case OP_MUL: return multiply(a, b, width);
  case OP_UMULH: {
    uint128 most = (uint128)unsigned_interval(a, width).max * unsigned_interval(b, width).max;
    return abstract_range(0, (int128)(most >> width), width);
  }
  case OP_SMULH: {
    struct interval product = signed_product(a, b, width);
    return abstract_range(product.min >> width, product.max >> width, width);
  }
  case OP_UDIV: case OP_SDIV: case OP_UREM: case OP_SREM: return divide(node->op, a, b, width);
  case OP_AND: case OP_OR: case OP_XOR: return bitwise(node->op, a, b, width);
  case OP_SHL: case OP_LSHR: case OP_ASHR: return shift(node->op, a, b, width);
  case OP_CTPOP:
    return abstract_range(__builtin_popcountll(a->ones), width - __builtin_popcountll(a->zeros),
                          width);
  case OP_CTLZ: case OP_CTTZ: return abstract_range(0, width, width);
  case OP_ZEXT: case OP_SEXT: case OP_EXTRACT: return resize(node, from, a);
  case OP_CONCAT: return concatenate(a, b, from, width);
  case OP_SELECT: return a->span ? abstract_join(b, c, width) : a->low ? *b : *c;
  case OP_EQ: case OP_NE: case OP_ULT: case OP_ULE: case OP_SLT: case OP_SLE:
    return compare(node->op, a, b, from);
  default: return abstract_top(width);
  }
  // clang-format on
}

struct abstract_value transfer_forward(const struct node *node, unsigned operand_width,
                                       const struct abstract_value *const operands[3]) {
  struct abstract_value result =
      transfer(node, operand_width, operands[0], operands[1], operands[2]);
  /* The result is contradictory only if the operands are, and then any answer is sound. */
  return abstract_reduce(&result, node->width) ? result : abstract_top(node->width);
}
