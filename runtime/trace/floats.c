/* A float is its bit pattern, so operations on signs are plain masks. */
#include "runtime/trace/floats.h"

#include "runtime/trace/record.h"

static uint64_t magnitude_mask(struct term a) { return width_mask(a.width - 1); }
static struct term magnitude(struct term a) { return term_with(OP_AND, a, magnitude_mask(a)); }
static struct term negate(struct term a) { return term_with(OP_XOR, a, ~magnitude_mask(a)); }
static struct term floor_of(struct term a) { return term_unary(OP_FFLOOR, a, a.width); }
static struct term is_number(struct term a) { return term_binary(OP_FEQ, a, a); }

static struct term copy_sign(struct term a, struct term sign) {
  struct term size = magnitude(a);
  return term_or(size, term_with(OP_AND, sign, ~magnitude_mask(a)));
}

/* The constant with one of these patterns, according to the width of `like`. */
static struct term pattern(struct term like, uint32_t as_float, uint64_t as_double) {
  return constant_like(like, like.width == 32 ? as_float : as_double);
}

static struct term compare(unsigned predicate, struct term a, struct term b) {
  if (predicate & WHEN_UNORDERED) return term_not(compare(predicate ^ WHEN_ANY, a, b));
  // clang-format off
  switch (predicate) {
  case 0: return constant(0, 1);
  case WHEN_EQUAL: return term_binary(OP_FEQ, a, b);
  case WHEN_LESS: return term_binary(OP_FLT, a, b);
  case WHEN_GREATER: return term_binary(OP_FLT, b, a);
  case WHEN_LESS | WHEN_EQUAL: return term_binary(OP_FLE, a, b);
  case WHEN_GREATER | WHEN_EQUAL: return term_binary(OP_FLE, b, a);
  case WHEN_LESS | WHEN_GREATER: return term_or(term_binary(OP_FLT, a, b), term_binary(OP_FLT, b, a));
  default: return term_and(is_number(a), is_number(b));
  }
  // clang-format on
}

static struct term round_half_away(struct term a) {
  struct term below_half = pattern(a, 0x3effffff, UINT64_C(0x3fdfffffffffffff));
  return copy_sign(floor_of(term_binary(OP_FADD, magnitude(a), below_half)), a);
}

/* Adding the first number that has no fraction bits rounds the fraction off. */
static struct term round_half_even(struct term a) {
  struct term whole = pattern(a, 0x4b000000, UINT64_C(0x4330000000000000)), size = magnitude(a);
  struct term rounded = term_binary(OP_FSUB, term_binary(OP_FADD, size, whole), whole);
  rounded = copy_sign(rounded, a);
  return term_select(term_binary(OP_FLT, size, whole), rounded, a);
}

/* A number that does not fit gives no label, as C leaves it undefined. */
static struct term to_integer(enum op op, struct term a, unsigned width) {
  struct term result = term_unary(op, a, width);
  struct term one = pattern(a, 0x3f800000, UINT64_C(0x3ff0000000000000));
  if (result.bits == 0 && (a.bits & magnitude_mask(a)) >= one.bits) result.label = 0;
  return result;
}

static struct term power_of_two(struct term like, unsigned exponent) {
  return pattern(like, (127 + exponent) << 23, (uint64_t)(1023 + exponent) << 52);
}

/* A conversion in the source, which overflows if the number does not fit. */
static struct term cast_to_integer(enum op op, struct term a, unsigned width) {
  if (a.label && faults_wanted()) {
    bool is_signed = op == OP_FPTOSI;
    record_fault(FAULT_OVERFLOW,
                 term_not(compare(WHEN_LESS, a, power_of_two(a, width - is_signed))));
    record_fault(FAULT_OVERFLOW,
                 compare(WHEN_LESS, a, negate(power_of_two(a, is_signed ? width : 0))));
  }
  return to_integer(op, a, width);
}

/* The classes of llvm.is.fpclass are ranges of patterns: two of NaNs, then from -inf to +inf. */
static struct term is_of_class(struct term a, uint64_t classes) {
  uint64_t normal = pattern(a, 1 << 23, UINT64_C(1) << 52).bits;
  uint64_t infinity = magnitude_mask(a) & -normal, quiet = infinity + normal / 2;
  const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1};
  struct term any = constant(0, 1), size = magnitude(a);
  if (classes & 1) any = term_within(size, infinity + 1, quiet - 1);
  if (classes & 2) any = term_or(any, term_within(size, quiet, magnitude_mask(a)));
  for (unsigned i = 0; i < 4; i++) {
    uint64_t low = starts[i], high = starts[i + 1] - 1, sign = magnitude_mask(a) + 1;
    if (classes >> (6 + i) & 1) any = term_or(any, term_within(a, low, high));
    if (classes >> (5 - i) & 1) any = term_or(any, term_within(a, sign | low, sign | high));
  }
  return any;
}

/* Of two zeros with different signs the processor may return either. */
static struct term pick_number(unsigned predicate, struct term a, struct term b) {
  if (a.bits != b.bits && ((a.bits | b.bits) & magnitude_mask(a)) == 0) return constant_like(a, 0);
  struct term wins = compare(predicate, a, b);
  return term_select(term_or(wins, term_not(is_number(b))), a, b);
}

struct term operate_on_floats(struct operation operation, struct term a, struct term b,
                              struct term c) {
  unsigned code = operation.code, width = operation.result_width;
  // clang-format off
  switch (code) {
  case OP_FPTOSI: case OP_FPTOUI: return cast_to_integer(code, a, width);
  case DO_ROUND_TO_INTEGER: return to_integer(OP_FPTOSI, round_half_even(a), width);
  case DO_FNEG: return negate(a);
  case DO_FABS: return magnitude(a);
  case DO_COPYSIGN: return copy_sign(a, b);
  case DO_FMULADD: return term_binary(OP_FADD, term_binary(OP_FMUL, a, b), c);
  case DO_MINNUM: return pick_number(WHEN_LESS, a, b);
  case DO_MAXNUM: return pick_number(WHEN_GREATER, a, b);
  case DO_MINPS: return term_select(compare(WHEN_LESS, a, b), a, b);
  case DO_MAXPS: return term_select(compare(WHEN_GREATER, a, b), a, b);
  case DO_CEIL: return negate(floor_of(negate(a)));
  case DO_TRUNC: return copy_sign(floor_of(magnitude(a)), a);
  case DO_ROUND: return round_half_away(a);
  case DO_RINT: return round_half_even(a);
  case DO_IS_FPCLASS: return is_of_class(a, b.bits);
  default: break;
  }
  // clang-format on
  if (code >= DO_FCMP) return compare(code - DO_FCMP, a, b);
  return op_table[code].operands == 1 ? term_unary(code, a, width) : term_binary(code, a, b);
}
