/* Facts backward: from a result to one operand. Like all facts they exclude only what cannot be. */
#include "jigsaw/bounds.h"
#include "jigsaw/wiring.h"

static struct facts through(enum op op, unsigned width, const struct facts *a,
                            const struct facts *b) {
  return facts_apply(&(struct node){.op = op, .width = width}, width,
                     (const struct facts *const[]){a, b, NULL});
}

/* Where nothing wraps, a factor is the product divided by the other. */
static struct facts factor_range(const struct facts *product, const struct facts *own,
                                 struct bounds by, unsigned width) {
  for (int is_signed = 0; is_signed < 2 && by.max > 0 && by.max < INT64_MAX; is_signed++) {
    struct bounds x = bounds_of(own, width, is_signed), r = bounds_of(product, width, is_signed);
    int128 least = is_signed ? -(int128)sign_bit(width) : 0;
    if (x.min * by.max < least || x.max * by.max > least + width_mask(width)) continue;
    if (r.min <= 0 && r.max >= 0 && by.min == 0) continue;
    int128 smallest = MAX(by.min, 1), min = -divide_down(-r.min, r.min < 0 ? smallest : by.max);
    return range_of(min, MAX(min, divide_down(r.max, r.max < 0 ? by.max : smallest)), width);
  }
  return facts_none(width);
}

static struct facts of_factor(const struct facts *product, const struct facts *own,
                              const struct facts *other, unsigned width) {
  struct facts facts = factor_range(product, own, unsigned_bounds(other, width), width);
  unsigned twos = trailing_zeros(other->ones);
  unsigned count = MIN(trailing_zeros(~facts_known(product)), trailing_zeros(~facts_known(other)));
  if (twos >= count) return facts;
  facts.ones = divide_modular(product->ones, other->ones, count);
  facts.zeros = ~facts.ones & width_mask(count - twos);
  return facts;
}

static struct facts of_dividend(const struct facts *quotient, struct bounds by, unsigned width) {
  struct bounds q = unsigned_bounds(quotient, width);
  if (by.min == 0 || q.max > INT64_MAX || by.max > INT64_MAX) return facts_none(width);
  int128 max = MIN((q.max + 1) * by.max - 1, width_mask(width));
  return range_of(MIN(q.min * by.min, max), max, width);
}

static struct facts of_wiring(const struct node *node, unsigned from, unsigned side,
                              const struct facts *result, const struct facts *const operands[2]) {
  unsigned width = node->op == OP_CONCAT && side ? node->width - from : from;
  uint64_t amount = op_is_shift(node->op) ? operands[1]->low : 0;
  struct bounds factor = {shift_left(1, amount), shift_left(1, amount)};
  struct facts facts = facts_none(width);
  if (node->op == OP_SHL) {
    facts = factor_range(result, operands[0], factor, width);
  } else if (node->op == OP_LSHR) {
    facts = of_dividend(result, factor, width);
  } else if (node->op == OP_EXTRACT) {
    if (!node->low && unsigned_bounds(operands[0], from).max <= width_mask(node->width)) {
      struct bounds r = unsigned_bounds(result, node->width);
      facts = range_of(r.min, r.max, width);
    }
  } else if (node->op != OP_ASHR) {
    struct node part = {.op = OP_EXTRACT, .width = width};
    if (node->op == OP_CONCAT && !side) part.low = node->width - from;
    return facts_apply(&part, node->width, (const struct facts *const[]){result, NULL, NULL});
  }
  facts.ones = wiring_sources(node, from, side, amount, result->ones);
  facts.zeros = wiring_sources(node, from, side, amount, result->zeros);
  return facts;
}

static struct facts of_bitwise(enum op op, const struct facts *result, const struct facts *other,
                               unsigned width) {
  struct facts facts = facts_none(width);
  if (op == OP_OR) facts.span = unsigned_bounds(result, width).max;
  facts.ones = result->ones & (op == OP_AND ? UINT64_MAX : other->zeros);
  facts.zeros = result->zeros & (op == OP_OR ? UINT64_MAX : other->ones);
  return facts;
}

struct facts facts_invert(const struct node *node, unsigned operand_width, unsigned side,
                          const struct facts *result, const struct facts *const operands[2]) {
  enum op op = node->op;
  unsigned width = node->width;
  const struct facts *own = operands[side], *other = operands[!side];
  if (op_is_wiring(op) || (op_is_shift(op) && !side && !other->span))
    return of_wiring(node, operand_width, side, result, operands);
  if (op == OP_OR && (own->zeros | other->zeros) == width_mask(width)) op = OP_ADD;
  // clang-format off
  switch (op) {
  case OP_ADD: return through(OP_SUB, width, result, other);
  case OP_SUB: return side ? through(OP_SUB, width, other, result) : through(OP_ADD, width, result, other);
  case OP_XOR: return through(OP_XOR, width, result, other);
  case OP_AND: case OP_OR: return of_bitwise(op, result, other, width);
  case OP_MUL: return of_factor(result, own, other, width);
  case OP_UDIV:
    return side ? facts_none(width) : of_dividend(result, unsigned_bounds(other, width), width);
  default: return facts_none(operand_width);
  }
  // clang-format on
}
