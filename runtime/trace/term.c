/* Builds and simplifies terms. Each rule looks only at the operands' own
 * nodes. Constants move to the right and outward, so `base + 4 * i + 8` has one. */
#include "runtime/trace/term.h"

static label_t label_for(struct term term) {
  if (term.label) return term.label;
  return nodes_intern(&(struct node){.value = term.bits, .op = OP_CONST, .width = term.width});
}

static struct term intern(const struct node *node) {
  return (struct term){node->value, nodes_intern(node), node->width};
}

struct term term_node(struct node node, const struct term *operands) {
  unsigned count = op_table[node.op].operands;
  uint64_t bits[3] = {0};
  label_t any_label = 0;
  for (unsigned i = 0; i < count && i < 3; i++) {
    bits[i] = operands[i].bits;
    any_label |= operands[i].label;
  }
  node.value = node_apply(&node, operands[0].width, bits[0], bits[1], bits[2],
                          any_label || node.op == OP_LOOKUP ? tracer.trace->tables : NULL);
  for (unsigned i = 0; any_label && i < count; i++)
    any_label = node.arg[i] = label_for(operands[i]);
  return any_label ? intern(&node) : constant(node.value, node.width);
}

struct term term_input(size_t offset, unsigned size) {
  size_t present = offset < tracer.labelled_size ? smaller(size, tracer.labelled_size - offset) : 0;
  return intern(&(struct node){.value = read_bits(tracer.input + offset, present),
                               .arg = {offset},
                               .op = OP_INPUT,
                               .width = 8 * size});
}

struct term term_length(void) {
  if (tracer.window.size) return constant(tracer.length, 64);
  return intern(&(struct node){.value = tracer.length, .op = OP_LENGTH, .width = 64});
}

struct term term_unary(enum op op, struct term a, unsigned width) {
  return term_node((struct node){.op = op, .width = width}, &a);
}

static struct term plain(enum op op, struct term a, struct term b) {
  unsigned width = op_table[op].properties & COMPARES ? 1 : a.width;
  return term_node((struct node){.op = op, .width = width}, (struct term[]){a, b});
}

static struct term left(struct term term) { return term_operand(term, 0); }
static struct term right(struct term term) { return term_operand(term, 1); }

static struct term invert_comparison(struct term a) {
  // clang-format off
  switch (term_op(a)) {
  case OP_EQ: return plain(OP_NE, left(a), right(a));
  case OP_NE: return plain(OP_EQ, left(a), right(a));
  case OP_ULT: return plain(OP_ULE, right(a), left(a));
  case OP_ULE: return plain(OP_ULT, right(a), left(a));
  case OP_SLT: return plain(OP_SLE, right(a), left(a));
  case OP_SLE: return plain(OP_SLT, right(a), left(a));
  default: return plain(OP_XOR, a, constant(1, 1));
  }
  // clang-format on
}

static bool is_identity(enum op op, struct term a, uint64_t b) {
  // clang-format off
  switch (op) {
  case OP_ADD: case OP_OR: case OP_XOR: case OP_SHL: case OP_LSHR: case OP_ASHR: return b == 0;
  case OP_MUL: case OP_UDIV: return b == 1;
  case OP_AND: return (term_maximum(a) & ~b) == 0;
  case OP_UREM: return term_maximum(a) < b;
  default: return false;
  }
  // clang-format on
}

static bool gives_zero(enum op op, struct term a, uint64_t b) {
  // clang-format off
  switch (op) {
  case OP_MUL: case OP_UMULH: return b == 0;
  case OP_AND: return (term_maximum(a) & b) == 0;
  case OP_SHL: return b >= a.width;
  case OP_LSHR: return b >= bit_length(term_maximum(a));
  default: return false;
  }
  // clang-format on
}

static struct term by_constant(enum op op, struct term a, struct term b) {
  if (op == OP_SUB) return term_with(OP_ADD, a, -b.bits);
  if (op == OP_ASHR && term_never_negative(a)) op = OP_LSHR;
  if (is_identity(op, a, b.bits)) return a;
  if (gives_zero(op, a, b.bits)) return constant_like(a, 0);
  if (op == OP_OR && is_constant(b, UINT64_MAX)) return b;
  if (term_is_by_constant(a, op)) {
    if (op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_XOR)
      return term_binary(op, left(a), plain(op, right(a), b));
    if (op == OP_SHL || op == OP_LSHR)
      return term_with(op, left(a), smaller(right(a).bits + b.bits, a.width));
  }
  if (op == OP_XOR && a.width == 1) return invert_comparison(a);
  return plain(op, a, b);
}

/* Adds or subtracts where `b` has a label. */
static struct term sum(enum op op, struct term a, struct term b) {
  if (term_is_by_constant(a, OP_ADD))
    return term_binary(OP_ADD, term_binary(op, left(a), b), right(a));
  if (term_is_by_constant(b, OP_ADD))
    return a.label ? term_binary(op, term_binary(op, a, left(b)), right(b))
                   : term_binary(op, plain(op, a, right(b)), left(b));
  if (op == OP_SUB && term_op(a) == OP_ADD) {
    if (left(a).label == b.label) return right(a);
    if (right(a).label == b.label) return left(a);
  }
  return plain(op, a, b);
}

/* Simplifies comparisons of integers. One with a constant moves inward through casts, sums and
 * selects, until it meets what the solver has to change:
 *
 *   sext(byte) - 48 == 7                           =>  byte == 55
 *   (all equal ? 0 : less ? -1 : 1) == 0           =>  all equal                                 */

/* `term` compared with the constant `limit`. */
struct bound {
  enum op op;
  bool limit_first;
  struct term term;
  uint64_t limit;
};

static struct term compare(enum op op, struct term a, struct term b, unsigned depth);

static bool is_equality(enum op op) { return op == OP_EQ || op == OP_NE; }
static bool is_signed(enum op op) { return op == OP_SLT || op == OP_SLE; }

/* The answer in this run, for a comparison that has been shown to have only one. */
static struct term constant_answer(enum op op, struct term a, struct term b) {
  a.label = b.label = 0;
  return plain(op, a, b);
}

static bool ranges_decide(enum op op, struct term a, struct term b) {
  uint64_t a_low = a.label ? 0 : a.bits, a_high = term_maximum(a);
  uint64_t b_low = b.label ? 0 : b.bits, b_high = term_maximum(b);
  if (is_equality(op)) return a_high < b_low || b_high < a_low;
  if (op == OP_ULT) return a_high < b_low || a_low >= b_high;
  if (op == OP_ULE) return a_high <= b_low || a_low > b_high;
  return (term_never_negative(a) && !b.label && b.bits >> (b.width - 1)) ||
         (term_never_negative(b) && !a.label && a.bits >> (a.width - 1));
}

/* The same comparison of another term and limit. */
static struct term compare_inner(const struct bound *bound, struct term term, uint64_t limit,
                                 unsigned depth) {
  struct term other = constant_like(term, limit);
  return bound->limit_first ? compare(bound->op, other, term, depth + 1)
                            : compare(bound->op, term, other, depth + 1);
}

static struct term constant_bound(const struct bound *bound) {
  return compare_inner(bound, constant_like(bound->term, bound->term.bits), bound->limit, 0);
}

static bool move_past_sum(const struct bound *bound, unsigned depth, struct term *result) {
  struct term inner = term_operand(bound->term, 0), addend = term_operand(bound->term, 1);
  bool never_wraps =
      !is_signed(bound->op) && term_never_negative(inner) && term_never_negative(addend);
  if (addend.label || !(is_equality(bound->op) || never_wraps)) return false;
  *result = never_wraps && bound->limit < addend.bits
                ? constant_bound(bound)
                : compare_inner(bound, inner, bound->limit - addend.bits, depth);
  return true;
}

/* False if no rule applies. */
static bool move_inward(const struct bound *bound, unsigned depth, struct term *result) {
  struct term term = bound->term;
  enum op op = term_op(term);
  if (term.width == 1 && is_equality(bound->op)) {
    *result = (bound->op == OP_EQ) == (bound->limit == 1) ? term : term_not(term);
    return true;
  }
  if (op_table[op].operands == 0 || depth > TRACER_COMPARE_DEPTH) return false;
  struct term inner = term_operand(term, 0);
  switch (op) {
  case OP_EXTRACT:
    if (tracer.nodes[term.label].low || term_maximum(inner) > width_mask(term.width)) return false;
    /* fall through */
  case OP_ZEXT:
    if (is_signed(bound->op)) return false;
    *result = compare_inner(bound, inner, bound->limit, depth);
    return true;
  case OP_SEXT:
    if (sign_extend(bound->limit, inner.width) == sign_extend(bound->limit, term.width))
      *result = compare_inner(bound, inner, bound->limit, depth);
    else if (is_equality(bound->op) || is_signed(bound->op))
      *result = constant_bound(bound);
    else
      return false;
    return true;
  case OP_ADD:
    return move_past_sum(bound, depth, result);
  case OP_SUB:
  case OP_XOR:
    if (!is_equality(bound->op)) return false;
    if (op == OP_XOR && !term_operand(term, 1).label)
      *result = compare_inner(bound, inner, bound->limit ^ term_operand(term, 1).bits, depth);
    else if (bound->limit == 0)
      *result = compare(bound->op, inner, term_operand(term, 1), depth + 1);
    else
      return false;
    return true;
  case OP_SELECT: {
    if (term_operand(term, 1).label && term_operand(term, 2).label) return false;
    struct term when_true = compare_inner(bound, term_operand(term, 1), bound->limit, depth);
    *result = term_select(inner, when_true,
                          compare_inner(bound, term_operand(term, 2), bound->limit, depth));
    return true;
  }
  default:
    return false;
  }
}

/* Both are extensions of one kind and from one width, which keep this comparison's answer. */
static bool both_extended(enum op op, struct term a, struct term b) {
  enum op cast = term_op(a);
  return cast == term_op(b) && (cast == OP_SEXT || (cast == OP_ZEXT && !is_signed(op))) &&
         term_operand(a, 0).width == term_operand(b, 0).width;
}

static struct term compare(enum op op, struct term a, struct term b, unsigned depth) {
  if (a.label == b.label) return constant_answer(op, a, b);
  if (is_signed(op) && term_never_negative(a) && term_never_negative(b))
    op = op == OP_SLT ? OP_ULT : OP_ULE;
  if (ranges_decide(op, a, b)) return constant_answer(op, a, b);
  if (is_equality(op) && !a.label) return compare(op, b, a, depth);
  if (a.label && b.label)
    return both_extended(op, a, b) ? compare(op, term_operand(a, 0), term_operand(b, 0), depth)
                                   : plain(op, a, b);
  struct bound bound = {op, !a.label, a.label ? a : b, a.label ? b.bits : a.bits};
  struct term result;
  return move_inward(&bound, depth, &result) ? result : plain(op, a, b);
}

struct term term_binary(enum op op, struct term a, struct term b) {
  unsigned properties = op_table[op].properties;
  if ((!a.label && !b.label) || properties & FLOATS) return plain(op, a, b);
  if (properties & COMPARES) return compare(op, a, b, 0);
  if (properties & COMMUTES && !a.label) return by_constant(op, b, a);
  if (!b.label) return by_constant(op, a, b);
  if (a.label == b.label && (op == OP_SUB || op == OP_XOR)) return constant_like(a, 0);
  if (a.label == b.label && (op == OP_AND || op == OP_OR)) return a;
  if (op == OP_ADD || op == OP_SUB) return sum(op, a, b);
  if (is_constant(a, 0) && (op == OP_SHL || op == OP_LSHR || op == OP_ASHR)) return a;
  return plain(op, a, b);
}

struct term term_select(struct term condition, struct term a, struct term b) {
  if (!condition.label) return condition.bits ? a : b;
  if (a.label == b.label && a.bits == b.bits) return a;
  if (a.width == 1 && !a.label)
    return a.bits ? term_or(condition, b) : term_and(term_not(condition), b);
  if (a.width == 1 && !b.label)
    return b.bits ? term_or(term_not(condition), a) : term_and(condition, a);
  return term_node((struct node){.op = OP_SELECT, .width = a.width},
                   (struct term[]){condition, a, b});
}

struct term term_extract(struct term a, unsigned low, unsigned width) {
  if (width == a.width) return a;
  if (!a.label || term_maximum(a) >> low == 0) return constant(a.bits >> low, width);
  const struct node *node = &tracer.nodes[a.label];
  switch (node->op) {
  case OP_INPUT:
    if (low % 8 == 0 && width % 8 == 0) return term_input(node->arg[0] + low / 8, width / 8);
    break;
  case OP_EXTRACT:
    return term_extract(left(a), node->low + low, width);
  case OP_ZEXT:
  case OP_SEXT:
    if (low + width <= left(a).width) return term_extract(left(a), low, width);
    if (low == 0) return term_resize(left(a), width, node->op == OP_SEXT);
    break;
  case OP_CONCAT:
    if (low + width <= right(a).width) return term_extract(right(a), low, width);
    if (low >= right(a).width) return term_extract(left(a), low - right(a).width, width);
    break;
  case OP_LSHR:
    if (!right(a).label && right(a).bits + low + width <= a.width)
      return term_extract(left(a), right(a).bits + low, width);
    break;
  default:
    break;
  }
  return term_node((struct node){.op = OP_EXTRACT, .width = width, .low = low}, &a);
}

struct term term_concat(struct term high, struct term low) {
  unsigned width = high.width + low.width;
  if (is_constant(high, 0)) return term_resize(low, width, false);
  if (high.label && term_op(high) == term_op(low)) {
    const struct node *above = &tracer.nodes[high.label], *below = &tracer.nodes[low.label];
    if (above->op == OP_INPUT && above->arg[0] == below->arg[0] + low.width / 8)
      return term_input(below->arg[0], width / 8);
    if (above->op == OP_EXTRACT && above->arg[0] == below->arg[0] &&
        above->low == below->low + low.width)
      return term_extract(left(low), below->low, width);
  }
  return term_node((struct node){.op = OP_CONCAT, .width = width}, (struct term[]){high, low});
}

struct term term_resize(struct term a, unsigned width, bool is_signed) {
  if (width <= a.width) return term_extract(a, 0, width);
  enum op op = is_signed && !term_never_negative(a) ? OP_SEXT : OP_ZEXT;
  if (term_op(a) == op) a = left(a);
  /* Widening undoes a truncation that cut nothing off. */
  if (op == OP_ZEXT && term_op(a) == OP_EXTRACT && tracer.nodes[a.label].low == 0 &&
      term_maximum(left(a)) <= width_mask(a.width))
    return term_resize(left(a), width, false);
  return term_unary(op, a, width);
}
