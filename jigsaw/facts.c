/* Known bits and ranges through each operation. The two are worked out apart, and then each
 * sharpens the other. */
#include "jigsaw/facts.h"

#include "jigsaw/bounds.h"

static bool meet_range(struct facts *facts, uint64_t low, uint64_t span, unsigned width) {
  uint64_t ahead = (low - facts->low) & width_mask(width), behind = -ahead & width_mask(width);
  bool starts_inside = ahead <= facts->span, covers_start = behind <= span;
  if (starts_inside && covers_start) { /* they may share two pieces, which the smaller covers */
    if (span < facts->span) facts->low = low, facts->span = span;
  } else if (starts_inside) {
    facts->low = low, facts->span = MIN(span, facts->span - ahead);
  } else if (covers_start) {
    facts->span = MIN(facts->span, span - behind);
  }
  return starts_inside || covers_start;
}

static bool sharpen(struct facts *facts, unsigned width) {
  uint64_t mask = width_mask(width);
  if (facts->zeros & facts->ones) return false;
  if (!meet_range(facts, facts->ones, ~facts_known(facts) & mask, width)) return false;
  if (facts->span > mask - facts->low) return true;
  uint64_t common = ~bits_up_to(facts->low ^ (facts->low + facts->span)) & mask;
  facts->ones |= facts->low & common;
  facts->zeros |= ~facts->low & common;
  return !(facts->zeros & facts->ones);
}

bool facts_meet(struct facts *facts, const struct facts *more, unsigned width) {
  facts->zeros |= more->zeros;
  facts->ones |= more->ones;
  return meet_range(facts, more->low, more->span, width) && sharpen(facts, width);
}

struct facts facts_of_set(const struct byte_set *set) {
  static const uint64_t with_bit[6] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                       0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  uint64_t min = 255, max = 0, folded = 0, can_be_one = 0, can_be_zero = 0;
  for (unsigned i = 0; i < 4; i++) {
    if (!set->words[i]) continue;
    min = MIN(min, 64 * i + trailing_zeros(set->words[i]));
    max = 64 * i + bit_length(set->words[i]) - 1;
    folded |= set->words[i];
    can_be_one |= i << 6;
    can_be_zero |= (3 - i) << 6;
  }
  for (unsigned bit = 0; bit < 6; bit++) {
    can_be_one |= (uint64_t)((folded & with_bit[bit]) != 0) << bit;
    can_be_zero |= (uint64_t)((folded & ~with_bit[bit]) != 0) << bit;
  }
  return (struct facts){~can_be_one & 255, ~can_be_zero & 255, min, max - min};
}

static struct facts narrower(struct facts a, struct facts b) { return a.span <= b.span ? a : b; }

struct facts facts_of_values(const uint64_t *values, size_t count, unsigned width) {
  uint64_t sign = sign_bit(width), any = 0, all = UINT64_MAX;
  uint64_t min = UINT64_MAX, max = 0, signed_min = UINT64_MAX, signed_max = 0;
  for (size_t i = 0; i < count; i++) {
    any |= values[i];
    all &= values[i];
    min = MIN(min, values[i]);
    max = MAX(max, values[i]);
    signed_min = MIN(signed_min, values[i] ^ sign);
    signed_max = MAX(signed_max, values[i] ^ sign);
  }
  struct facts result = narrower(facts_between(min, max, width),
                                 facts_between(signed_min ^ sign, signed_max ^ sign, width));
  result.zeros = ~any & width_mask(width);
  result.ones = all;
  return result;
}

/* Covers both. */
static struct facts join(const struct facts *a, const struct facts *b, unsigned width) {
  struct facts result = facts_none(width);
  for (int is_signed = 0; is_signed < 2; is_signed++) {
    struct bounds x = bounds_of(a, width, is_signed), y = bounds_of(b, width, is_signed);
    result = narrower(result, range_of(MIN(x.min, y.min), MAX(x.max, y.max), width));
  }
  result.zeros = a->zeros & b->zeros;
  result.ones = a->ones & b->ones;
  return result;
}

static struct facts add(const struct facts *a, const struct facts *b, bool carry, unsigned width) {
  int128 low = (int128)a->low + b->low + carry;
  struct facts sum = range_of(low, low + a->span + b->span, width);
  /* Where the least and the greatest sum carry alike, every sum does. */
  uint64_t least = a->ones + b->ones + carry, greatest = ~a->zeros + ~b->zeros + carry;
  uint64_t known = facts_known(a) & facts_known(b) & ~(least ^ greatest);
  sum.ones = least & known;
  sum.zeros = ~least & known;
  return sum;
}

static struct facts complement(const struct facts *a, unsigned width) {
  return (struct facts){a->ones, a->zeros, ~(a->low + a->span) & width_mask(width), a->span};
}

static struct bounds signed_product(const struct facts *a, const struct facts *b, unsigned width) {
  struct bounds x = signed_bounds(a, width), y = signed_bounds(b, width);
  int128 p = x.min * y.min, q = x.min * y.max, r = x.max * y.min, s = x.max * y.max;
  return (struct bounds){MIN(MIN(p, q), MIN(r, s)), MAX(MAX(p, q), MAX(r, s))};
}

static struct facts multiply(const struct facts *a, const struct facts *b, unsigned width) {
  struct bounds x = unsigned_bounds(a, width), y = unsigned_bounds(b, width);
  struct bounds both = signed_product(a, b, width);
  struct facts product =
      narrower(range_of(both.min, both.max, width),
               range_of((int128)((uint128)x.min * y.min), (int128)((uint128)x.max * y.max), width));
  /* Low bits that are known in both are known in the product, and zeros in one reach further. */
  unsigned count = MIN(trailing_zeros(~facts_known(a)) + trailing_zeros(~b->zeros),
                       trailing_zeros(~facts_known(b)) + trailing_zeros(~a->zeros));
  uint64_t known = width_mask(MIN(width, count));
  product.ones = a->ones * b->ones & known;
  product.zeros = known & ~product.ones;
  return product;
}

static struct facts divide(enum op op, const struct facts *a, const struct facts *b,
                           unsigned width) {
  bool is_signed = op == OP_SDIV || op == OP_SREM;
  struct bounds x = bounds_of(a, width, is_signed), y = bounds_of(b, width, is_signed);
  if (op == OP_UREM || op == OP_SREM) {
    int128 limit = y.min > 0 ? y.max - 1 : width_mask(width);
    return range_of(MAX(MIN(x.min, 0), -limit), MIN(MAX(x.max, 0), limit), width);
  }
  if (y.min <= 0) return facts_none(width);
  return range_of(x.min / (x.min < 0 ? y.min : y.max), x.max / (x.max < 0 ? y.max : y.min), width);
}

static struct facts shift(enum op op, const struct facts *a, const struct facts *b,
                          unsigned width) {
  uint64_t mask = width_mask(width);
  struct bounds by = unsigned_bounds(b, width), x = bounds_of(a, width, op == OP_ASHR);
  unsigned least = MIN(by.min, width), most = MIN(by.max, width);
  struct facts result;
  if (op == OP_SHL) {
    struct facts factor = range_of((int128)1 << least, (int128)1 << most, width);
    result = multiply(a, &factor, width);
    result.zeros |= width_mask(MIN(width, trailing_zeros(~a->zeros) + least));
    if (least != most) return result;
    result.zeros |= shift_left(a->zeros, least) & mask;
    result.ones = shift_left(a->ones, least) & mask;
    return result;
  }
  result =
      range_of(x.min >> (x.min < 0 ? least : most), x.max >> (x.max < 0 ? most : least), width);
  if (least != most) return result;
  result.zeros = shift_right(a->zeros, least);
  result.ones = shift_right(a->ones, least);
  return result;
}

static struct facts bitwise(enum op op, const struct facts *a, const struct facts *b,
                            unsigned width) {
  uint64_t x = unsigned_bounds(a, width).max, y = unsigned_bounds(b, width).max;
  struct facts result = range_of(0, op == OP_AND ? MIN(x, y) : (int128)x + y, width);
  if (op == OP_AND) {
    result.zeros = a->zeros | b->zeros, result.ones = a->ones & b->ones;
  } else if (op == OP_OR) {
    result.zeros = a->zeros & b->zeros, result.ones = a->ones | b->ones;
  } else {
    if (b->ones == width_mask(width)) return complement(a, width);
    uint64_t known = facts_known(a) & facts_known(b);
    result.ones = (a->ones ^ b->ones) & known, result.zeros = known & ~result.ones;
  }
  return result;
}

static struct facts resize(const struct node *node, unsigned from, const struct facts *a) {
  struct bounds x = bounds_of(a, from, node->op == OP_SEXT);
  if (node->op == OP_EXTRACT) x = (struct bounds){a->low, (int128)a->low + a->span};
  struct facts result = range_of(x.min >> node->low, x.max >> node->low, node->width);
  result.zeros = a->zeros >> node->low & width_mask(node->width);
  result.ones = a->ones >> node->low & width_mask(node->width);
  return result;
}

static struct facts concatenate(const struct facts *a, const struct facts *b, unsigned from,
                                unsigned width) {
  unsigned by = width - from;
  struct bounds x = unsigned_bounds(a, from), y = unsigned_bounds(b, by);
  struct facts result = range_of(x.min << by | y.min, x.max << by | y.max, width);
  result.zeros = shift_left(a->zeros, by) | b->zeros;
  result.ones = shift_left(a->ones, by) | b->ones;
  return result;
}

bool facts_compare(struct facts *facts, enum op op, bool truth, unsigned side,
                   const struct facts *other, unsigned width) {
  if (op == OP_EQ || op == OP_NE) {
    if (truth == (op == OP_EQ)) return facts_meet(facts, other, width);
    struct facts rest = facts_between(other->low + 1, other->low - 1, width);
    return other->span || facts_meet(facts, &rest, width);
  }
  bool is_signed = op == OP_SLT || op == OP_SLE, strict = (op == OP_ULT || op == OP_SLT) == truth;
  struct facts none = facts_none(width);
  struct bounds allowed = bounds_of(&none, width, is_signed);
  struct bounds limit = bounds_of(other, width, is_signed);
  if ((side == 0) == truth)
    allowed.max = limit.max - strict;
  else
    allowed.min = limit.min + strict;
  struct facts range = facts_between(allowed.min, allowed.max, width);
  return allowed.min <= allowed.max && facts_meet(facts, &range, width);
}

static struct facts compare(enum op op, const struct facts *a, const struct facts *b,
                            unsigned width) {
  bool always = false, never = false;
  if (op == OP_EQ || op == OP_NE) {
    struct facts both = *a;
    bool apart = !facts_meet(&both, b, width), same = !apart && !a->span && !b->span;
    always = op == OP_EQ ? same : apart;
    never = op == OP_EQ ? apart : same;
  } else {
    bool is_signed = op == OP_SLT || op == OP_SLE, strict = op == OP_ULT || op == OP_SLT;
    struct bounds x = bounds_of(a, width, is_signed), y = bounds_of(b, width, is_signed);
    always = x.max + strict <= y.min;
    never = x.min + strict > y.max;
  }
  return always || never ? facts_exactly(always, 1) : facts_none(1);
}

static struct facts transfer(const struct node *node, unsigned from, const struct facts *a,
                             const struct facts *b, const struct facts *c) {
  unsigned width = node->width;
  // clang-format off
  switch (node->op) {
  case OP_ADD: return add(a, b, false, width);
  case OP_SUB: {
    struct facts negated = complement(b, width);
    return add(a, &negated, true, width);
  }
  case OP_MUL: return multiply(a, b, width);
  case OP_UMULH: {
    uint128 most = (uint128)unsigned_bounds(a, width).max * unsigned_bounds(b, width).max;
    return range_of(0, (int128)(most >> width), width);
  }
  case OP_SMULH: {
    struct bounds product = signed_product(a, b, width);
    return range_of(product.min >> width, product.max >> width, width);
  }
  case OP_UDIV: case OP_SDIV: case OP_UREM: case OP_SREM: return divide(node->op, a, b, width);
  case OP_AND: case OP_OR: case OP_XOR: return bitwise(node->op, a, b, width);
  case OP_SHL: case OP_LSHR: case OP_ASHR: return shift(node->op, a, b, width);
  case OP_CTPOP:
    return range_of(__builtin_popcountll(a->ones), width - __builtin_popcountll(a->zeros), width);
  case OP_CTLZ: case OP_CTTZ: return range_of(0, width, width);
  case OP_ZEXT: case OP_SEXT: case OP_EXTRACT: return resize(node, from, a);
  case OP_CONCAT: return concatenate(a, b, from, width);
  case OP_SELECT: return a->span ? join(b, c, width) : a->low ? *b : *c;
  case OP_EQ: case OP_NE: case OP_ULT: case OP_ULE: case OP_SLT: case OP_SLE:
    return compare(node->op, a, b, from);
  default: return facts_none(width);
  }
  // clang-format on
}

struct facts facts_apply(const struct node *node, unsigned operand_width,
                         const struct facts *const operands[3]) {
  struct facts result = transfer(node, operand_width, operands[0], operands[1], operands[2]);
  /* Operands that no value fits may give any result. */
  return sharpen(&result, node->width) ? result : facts_none(node->width);
}

uint64_t facts_round(const struct facts *facts, uint64_t value, int direction, unsigned width) {
  uint64_t flip = direction < 0 ? width_mask(width) : 0, known = facts_known(facts);
  uint64_t ones = (facts->ones ^ flip) & known, rising = value ^ flip;
  uint64_t wrong = (rising ^ ones) & known, below = bits_up_to(wrong);
  if (!wrong) return value;
  bool too_high = rising & (below ^ below >> 1);
  uint64_t upper = too_high ? (rising | below | known) + 1 : rising & ~below;
  return (bits_blend(known, ones, upper) ^ flip) & width_mask(width);
}
