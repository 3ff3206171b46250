#include "jigsaw/core/transfer_backward.h"

#include "jigsaw/core/bit_moves.h"
#include "jigsaw/core/transfer_forward.h"

static struct abstract_value through(enum op op, unsigned width, const struct abstract_value *a,
                                     const struct abstract_value *b) {
  return transfer_forward(&(struct node){.op = op, .width = width}, width,
                          (const struct abstract_value *const[]){a, b, NULL});
}

/* Where nothing wraps, a factor is the product divided by the other. */
static struct abstract_value factor_range(const struct abstract_value *product,
                                          const struct abstract_value *own, struct interval by,
                                          unsigned width) {
  for (int is_signed = 0; is_signed < 2 && by.max > 0 && by.max < INT64_MAX; is_signed++) {
    struct interval x = interval_of(own, width, is_signed),
                    r = interval_of(product, width, is_signed);
    int128 least = is_signed ? -(int128)sign_bit(width) : 0;
    if (x.min * by.max < least || x.max * by.max > least + width_mask(width)) continue;
    if (r.min <= 0 && r.max >= 0 && by.min == 0) continue;
    int128 smallest = MAX(by.min, 1), min = -divide_down(-r.min, r.min < 0 ? smallest : by.max);
    return abstract_range(min, MAX(min, divide_down(r.max, r.max < 0 ? by.max : smallest)), width);
  }
  return abstract_top(width);
}

static struct abstract_value of_factor(const struct abstract_value *product,
                                       const struct abstract_value *own,
                                       const struct abstract_value *other, unsigned width) {
  struct abstract_value abstract =
      factor_range(product, own, unsigned_interval(other, width), width);
  unsigned twos = trailing_zeros(other->ones);
  unsigned count = MIN(trailing_zeros(~abstract_known_bits(product)),
                       trailing_zeros(~abstract_known_bits(other)));
  if (twos >= count) return abstract;
  abstract.ones = divide_modular(product->ones, other->ones, count);
  abstract.zeros = ~abstract.ones & width_mask(count - twos);
  return abstract;
}

static struct abstract_value of_dividend(const struct abstract_value *quotient, struct interval by,
                                         unsigned width) {
  struct interval q = unsigned_interval(quotient, width);
  if (by.min == 0 || q.max > INT64_MAX || by.max > INT64_MAX) return abstract_top(width);
  int128 max = MIN((q.max + 1) * by.max - 1, width_mask(width));
  return abstract_range(MIN(q.min * by.min, max), max, width);
}

static struct abstract_value of_bit_move(const struct node *node, unsigned from, unsigned side,
                                         const struct abstract_value *result,
                                         const struct abstract_value *const operands[2]) {
  unsigned width = node->op == OP_CONCAT && side ? node->width - from : from;
  uint64_t amount = op_is_shift(node->op) ? operands[1]->low : 0;
  struct interval factor = {shift_left(1, amount), shift_left(1, amount)};
  struct abstract_value abstract = abstract_top(width);
  if (node->op == OP_SHL) {
    abstract = factor_range(result, operands[0], factor, width);
  } else if (node->op == OP_LSHR) {
    abstract = of_dividend(result, factor, width);
  } else if (node->op == OP_EXTRACT) {
    if (!node->low && unsigned_interval(operands[0], from).max <= width_mask(node->width)) {
      struct interval r = unsigned_interval(result, node->width);
      abstract = abstract_range(r.min, r.max, width);
    }
  } else if (node->op != OP_ASHR) {
    struct node part = {.op = OP_EXTRACT, .width = width};
    if (node->op == OP_CONCAT && !side) part.low = node->width - from;
    return transfer_forward(&part, node->width,
                            (const struct abstract_value *const[]){result, NULL, NULL});
  }
  abstract.ones = source_bits(node, from, side, amount, result->ones);
  abstract.zeros = source_bits(node, from, side, amount, result->zeros);
  return abstract;
}

static struct abstract_value of_bitwise(enum op op, const struct abstract_value *result,
                                        const struct abstract_value *other, unsigned width) {
  struct abstract_value abstract = abstract_top(width);
  if (op == OP_OR) abstract.span = unsigned_interval(result, width).max;
  abstract.ones = result->ones & (op == OP_AND ? UINT64_MAX : other->zeros);
  abstract.zeros = result->zeros & (op == OP_OR ? UINT64_MAX : other->ones);
  return abstract;
}

struct abstract_value transfer_backward(const struct node *node, unsigned operand_width,
                                        unsigned side, const struct abstract_value *result,
                                        const struct abstract_value *const operands[2]) {
  enum op op = node->op;
  unsigned width = node->width;
  const struct abstract_value *own = operands[side], *other = operands[!side];
  if (op_is_bit_move(op) || (op_is_shift(op) && !side && !other->span))
    return of_bit_move(node, operand_width, side, result, operands);
  if (op == OP_OR && (own->zeros | other->zeros) == width_mask(width)) op = OP_ADD;
  // clang-format off
  switch (op) {
  case OP_ADD: return through(OP_SUB, width, result, other);
  case OP_SUB:
    return side ? through(OP_SUB, width, other, result) : through(OP_ADD, width, result, other);
  case OP_XOR: return through(OP_XOR, width, result, other);
  case OP_AND: case OP_OR: return of_bitwise(op, result, other, width);
  case OP_MUL: return of_factor(result, own, other, width);
  case OP_UDIV:
    return side ? abstract_top(width) : of_dividend(result, unsigned_interval(other, width), width);
  default: return abstract_top(operand_width);
  }
  // clang-format on
}

bool transfer_comparison(struct abstract_value *abstract, enum op op, bool truth, unsigned side,
                         const struct abstract_value *other, unsigned width) {
  if (op == OP_EQ || op == OP_NE) {
    if (truth == (op == OP_EQ)) return abstract_meet(abstract, other, width);
    struct abstract_value rest = abstract_between(other->low + 1, other->low - 1, width);
    return other->span || abstract_meet(abstract, &rest, width);
  }
  bool is_signed = op == OP_SLT || op == OP_SLE, strict = (op == OP_ULT || op == OP_SLT) == truth;
  struct abstract_value none = abstract_top(width);
  struct interval allowed = interval_of(&none, width, is_signed);
  struct interval limit = interval_of(other, width, is_signed);
  if ((side == 0) == truth)
    allowed.max = limit.max - strict;
  else
    allowed.min = limit.min + strict;
  struct abstract_value range = abstract_between(allowed.min, allowed.max, width);
  return allowed.min <= allowed.max && abstract_meet(abstract, &range, width);
}
