/* Simplifies comparisons of integers. One with a constant moves inward through casts, sums and
 * selects, until it meets what the solver has to change:
 *
 *   sext(byte) - 48 == 7                           =>  byte == 55
 *   (all equal ? 0 : less ? -1 : 1) == 0           =>  all equal                                 */
#include "runtime/trace/term.h"

enum { MAX_DEPTH = 160 }; /* longer than the chains of selects that the string models build */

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

static struct term plain(enum op op, struct term a, struct term b) {
  return term_node((struct node){.op = op, .width = 1}, (struct term[]){a, b});
}

/* The answer in this run, for a comparison that has been shown to have only one. */
static struct term settled(enum op op, struct term a, struct term b) {
  a.label = b.label = 0;
  return plain(op, a, b);
}

static bool ranges_settle(enum op op, struct term a, struct term b) {
  uint64_t a_low = a.label ? 0 : a.bits, a_high = term_maximum(a);
  uint64_t b_low = b.label ? 0 : b.bits, b_high = term_maximum(b);
  if (is_equality(op)) return a_high < b_low || b_high < a_low;
  if (op == OP_ULT) return a_high < b_low || a_low >= b_high;
  if (op == OP_ULE) return a_high <= b_low || a_low > b_high;
  return (term_never_negative(a) && !b.label && b.bits >> (b.width - 1)) ||
         (term_never_negative(b) && !a.label && a.bits >> (a.width - 1));
}

/* The same comparison of another term and limit. */
static struct term rebound(const struct bound *bound, struct term term, uint64_t limit,
                           unsigned depth) {
  struct term other = constant_like(term, limit);
  return bound->limit_first ? compare(bound->op, other, term, depth + 1)
                            : compare(bound->op, term, other, depth + 1);
}

static struct term settle(const struct bound *bound) {
  return rebound(bound, constant_like(bound->term, bound->term.bits), bound->limit, 0);
}

static bool move_past_sum(const struct bound *bound, unsigned depth, struct term *result) {
  struct term inner = term_operand(bound->term, 0), addend = term_operand(bound->term, 1);
  bool never_wraps =
      !is_signed(bound->op) && term_never_negative(inner) && term_never_negative(addend);
  if (addend.label || !(is_equality(bound->op) || never_wraps)) return false;
  *result = never_wraps && bound->limit < addend.bits
                ? settle(bound)
                : rebound(bound, inner, bound->limit - addend.bits, depth);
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
  if (op_table[op].operands == 0 || depth > MAX_DEPTH) return false;
  struct term inner = term_operand(term, 0);
  switch (op) {
  case OP_EXTRACT:
    if (tracer.nodes[term.label].low || term_maximum(inner) > width_mask(term.width)) return false;
    /* fall through */
  case OP_ZEXT:
    if (is_signed(bound->op)) return false;
    *result = rebound(bound, inner, bound->limit, depth);
    return true;
  case OP_SEXT:
    if (sign_extend(bound->limit, inner.width) == sign_extend(bound->limit, term.width))
      *result = rebound(bound, inner, bound->limit, depth);
    else if (is_equality(bound->op) || is_signed(bound->op))
      *result = settle(bound);
    else
      return false;
    return true;
  case OP_ADD:
    return move_past_sum(bound, depth, result);
  case OP_SUB:
  case OP_XOR:
    if (!is_equality(bound->op)) return false;
    if (op == OP_XOR && !term_operand(term, 1).label)
      *result = rebound(bound, inner, bound->limit ^ term_operand(term, 1).bits, depth);
    else if (bound->limit == 0)
      *result = compare(bound->op, inner, term_operand(term, 1), depth + 1);
    else
      return false;
    return true;
  case OP_SELECT: {
    if (term_operand(term, 1).label && term_operand(term, 2).label) return false;
    struct term when_true = rebound(bound, term_operand(term, 1), bound->limit, depth);
    *result =
        term_select(inner, when_true, rebound(bound, term_operand(term, 2), bound->limit, depth));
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
  if (a.label == b.label) return settled(op, a, b);
  if (is_signed(op) && term_never_negative(a) && term_never_negative(b))
    op = op == OP_SLT ? OP_ULT : OP_ULE;
  if (ranges_settle(op, a, b)) return settled(op, a, b);
  if (is_equality(op) && !a.label) return compare(op, b, a, depth);
  if (a.label && b.label)
    return both_extended(op, a, b) ? compare(op, term_operand(a, 0), term_operand(b, 0), depth)
                                   : plain(op, a, b);
  struct bound bound = {op, !a.label, a.label ? a : b, a.label ? b.bits : a.bits};
  struct term result;
  return move_inward(&bound, depth, &result) ? result : plain(op, a, b);
}

struct term term_compare(enum op op, struct term a, struct term b) { return compare(op, a, b, 0); }
