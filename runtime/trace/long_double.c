#include "runtime/trace/long_double.h"

#include "runtime/trace/floats.h"

enum {
  SIGN = 0x8000,
  EXPONENT = 0x7fff,
  BIAS_GAP = 16383 - 1023, /* between its exponent and a double's */
  FRACTION_BITS = 52,      /* of a double */
  EXTRA_BITS = 11,         /* that it has beyond those */
  ORIGIN_SLOTS = 64,
};

#define INTEGER_BIT (UINT64_C(1) << 63)

union number {
  long double value;
  uint64_t halves[2];
};

/* The double that a significand was made from, which the solver can do far more with. */
static struct {
  label_t low, high, origin;
} origins[ORIGIN_SLOTS];

static long double value_of(struct term128 a) {
  return (union number){.halves = {a.low.bits, a.high.bits}}.value;
}

static struct term exponent_of(struct term128 a) { return term_with(OP_AND, a.high, EXPONENT); }
static struct term is_negative(struct term128 a) { return term_extract(a.high, 15, 1); }

static struct term is_zero(struct term128 a) {
  return term_and(term_with(OP_EQ, exponent_of(a), 0), term_with(OP_EQ, a.low, 0));
}

/* Without its integer bit, a significand is no number either. */
static struct term is_number(struct term128 a) {
  struct term exponent = exponent_of(a);
  struct term is_finite = term_with(OP_NE, exponent, EXPONENT);
  return term_or(
      term_with(OP_EQ, exponent, 0),
      term_and(term_is_negative(a.low), term_or(is_finite, term_with(OP_EQ, a.low, INTEGER_BIT))));
}

static bool has_origin(struct term128 a) {
  return a.low.label && origins[a.low.label % ORIGIN_SLOTS].low == a.low.label &&
         origins[a.low.label % ORIGIN_SLOTS].high == a.high.label;
}

static struct term rounded(long double value) {
  double near = (double)value;
  return constant(read_bits(&near, sizeof near), 64);
}

/* It has no label if the number is outside a double's usual range. */
static struct term to_double(struct term128 a) {
  if (has_origin(a)) return term_of(origins[a.low.label % ORIGIN_SLOTS].origin);
  struct term real = rounded(value_of(a));
  struct term size =
      term_with(OP_SHL, term_with(OP_SUB, exponent_of(a), BIAS_GAP + 1), FRACTION_BITS);
  size = term_binary(OP_ADD, size, term_with(OP_LSHR, a.low, EXTRA_BITS));
  size = term_binary(OP_ADD, size, term_resize(term_extract(a.low, EXTRA_BITS - 1, 1), 64, false));
  size = term_select(is_zero(a), constant(0, 64), size);
  struct term whole = term_or(size, term_with(OP_SHL, term_with(OP_AND, a.high, SIGN), 48));
  return term_matching(whole.label, real.bits, 64);
}

/* False if that double is not near the `real` result. */
static bool from_double(struct term a, long double real, struct term128 *result) {
  union number exact = {.value = real};
  struct term exponent = term_with(OP_AND, term_with(OP_LSHR, a, FRACTION_BITS), 0x7ff);
  struct term is_tiny = term_with(OP_EQ, exponent, 0), none = constant(0, 64);
  struct term low =
      term_select(is_tiny, none, term_with(OP_OR, term_with(OP_SHL, a, EXTRA_BITS), INTEGER_BIT));
  struct term high = term_or(term_select(is_tiny, none, term_with(OP_ADD, exponent, BIAS_GAP)),
                             term_with(OP_AND, term_with(OP_LSHR, a, 48), SIGN));
  if (high.bits != (uint16_t)exact.halves[1] || (is_tiny.bits && exact.halves[0])) return false;
  *result = (struct term128){term_with(OP_ADD, low, exact.halves[0] - low.bits), high};
  __typeof__(*origins) *slot = &origins[result->low.label % ORIGIN_SLOTS];
  slot->low = result->low.label, slot->high = high.label, slot->origin = a.label;
  return true;
}

static struct term is_nearer_zero(struct term128 a, struct term128 b) {
  struct term first = exponent_of(a), second = exponent_of(b);
  return term_or(term_binary(OP_ULT, first, second),
                 term_and(term_binary(OP_EQ, first, second), term_binary(OP_ULT, a.low, b.low)));
}

static struct term is_less(struct term128 a, struct term128 b) {
  struct term below =
      term_select(is_negative(a), term_or(term_not(is_negative(b)), is_nearer_zero(b, a)),
                  term_and(term_not(is_negative(b)), is_nearer_zero(a, b)));
  return term_and(below, term_not(term_and(is_zero(a), is_zero(b))));
}

static struct term compare_bits(unsigned predicate, struct term128 a, struct term128 b) {
  if (predicate & WHEN_UNORDERED) return term_not(compare_bits(predicate ^ WHEN_ANY, a, b));
  struct term holds = constant(0, 1);
  if (predicate & WHEN_EQUAL)
    holds = term_or(term_and(term_binary(OP_EQ, a.low, b.low), term_binary(OP_EQ, a.high, b.high)),
                    term_and(is_zero(a), is_zero(b)));
  if (predicate & WHEN_LESS) holds = term_or(holds, is_less(a, b));
  if (predicate & WHEN_GREATER) holds = term_or(holds, is_less(b, a));
  return term_and(holds, term_and(is_number(a), is_number(b)));
}

static struct term on_doubles(unsigned code, unsigned result_width, struct term a, struct term b) {
  return operate_on_floats((struct operation){code, 64, result_width, 0}, a, b, b);
}

static struct term compare(unsigned predicate, struct term128 a, struct term128 b) {
  struct term exact = compare_bits(predicate, a, b);
  if (!has_origin(a) && !has_origin(b)) return exact;
  struct term near = on_doubles(DO_FCMP + predicate, 1, to_double(a), to_double(b));
  return near.bits == exact.bits ? near : exact;
}

/* The classes are as in floats.c, but the two kinds of NaN are not told apart. */
static struct term is_of_class(struct term128 a, uint64_t classes) {
  struct term exponent = exponent_of(a), number = is_number(a);
  struct term is_tiny = term_and(term_with(OP_EQ, exponent, 0), term_with(OP_NE, a.low, 0));
  const struct term kinds[] = {is_zero(a), is_tiny, term_within(exponent, 1, EXPONENT - 1),
                               term_with(OP_EQ, exponent, EXPONENT)};
  struct term any = constant(0, 1);
  for (unsigned i = 0; i < 4; i++) {
    struct term sign_fits = term_select(is_negative(a), constant(classes >> (5 - i), 1),
                                        constant(classes >> (6 + i), 1));
    any = term_or(any, term_and(kinds[i], sign_fits));
  }
  return term_select(number, any, constant((classes & 3) != 0, 1));
}

static bool calculate(unsigned code, struct term128 a, struct term128 b, struct term128 *result) {
  long double x = value_of(a), y = value_of(b);
  long double real = code == OP_FADD   ? x + y
                     : code == OP_FSUB ? x - y
                     : code == OP_FMUL ? x * y
                                       : x / y;
  return from_double(on_doubles(code, 64, to_double(a), to_double(b)), real, result);
}

static bool widen(struct operation operation, struct term a, struct term128 *result) {
  if (operation.width > 64) return false;
  struct term near =
      operation.code == OP_FCAST && a.width == 64 ? a : term_unary(operation.code, a, 64);
  union {
    uint64_t bits;
    double value;
  } both = {near.bits};
  long double real = operation.code == OP_SITOFP   ? (long double)sign_extend(a.bits, a.width)
                     : operation.code == OP_UITOFP ? (long double)a.bits
                                                   : both.value;
  return from_double(near, real, result);
}

/* Only where rounding to a double first makes no difference. */
static bool narrow(struct operation operation, struct term128 a, struct term *result) {
  struct term near = to_double(a);
  if (operation.result_width > 64 || near.bits != rounded(value_of(a)).bits) return false;
  bool is_whole = operation.code == OP_FCAST && operation.result_width == 64;
  *result = is_whole ? near : on_doubles(operation.code, operation.result_width, near, near);
  return is_whole || (long double)(double)value_of(a) == value_of(a);
}

bool operation_has_long_double(struct operation operation) {
  unsigned code = operation.code;
  bool is_of_floats =
      code < OP_COUNT ? op_table[code].properties & FLOATS : code >= DO_FNEG && code < DO_AVERAGE;
  return is_of_floats &&
         (operation.width == LONG_DOUBLE_WIDTH || operation.result_width == LONG_DOUBLE_WIDTH);
}

bool operate_on_long_doubles(struct operation operation, struct term128 a, struct term128 b,
                             struct term128 c, struct term128 *result) {
  unsigned code = operation.code;
  struct term128 product;
  *result = a;
  // clang-format off
  switch (code) {
  case OP_FADD: case OP_FSUB: case OP_FMUL: case OP_FDIV: return calculate(code, a, b, result);
  case DO_FMULADD: return calculate(OP_FMUL, a, b, &product) && calculate(OP_FADD, product, c, result);
  case DO_FNEG: result->high = term_with(OP_XOR, a.high, SIGN); return true;
  case DO_FABS: result->high = exponent_of(a); return true;
  case DO_IS_FPCLASS: result->low = is_of_class(a, (uint32_t)b.low.bits); return true;
  case OP_SITOFP: case OP_UITOFP: case OP_FCAST: case OP_FPTOSI: case OP_FPTOUI:
    return operation.result_width == LONG_DOUBLE_WIDTH ? widen(operation, a.low, result)
                                                       : narrow(operation, a, &result->low);
  default: break;
  }
  // clang-format on
  if (code >= DO_FCMP) result->low = compare(code - DO_FCMP, a, b);
  return code >= DO_FCMP;
}
