/* Integer operations, and the faults of arithmetic. */
#include "runtime/trace/operate.h"

#include "runtime/trace/floats.h"
#include "runtime/trace/record.h"

static uint64_t sign_bit(struct term a) { return UINT64_C(1) << (a.width - 1); }

/* How many bits hold the term as a signed number, for any input. */
static unsigned signed_bits(struct term a) {
  if (!a.label && a.bits & sign_bit(a)) return bit_length(~a.bits & width_mask(a.width)) + 1;
  if (term_op(a) == OP_SEXT) return term_operand(a, 0).width;
  return smaller(bit_length(term_maximum(a)) + 1, a.width);
}

/* With a constant, overflow is a plain bound on the other operand, which is far easier to solve. */
static struct term signed_sum_overflows(enum op op, struct term a, struct term b) {
  if (larger(signed_bits(a), signed_bits(b)) < a.width) return constant(0, 1);
  struct term sum = term_binary(op, a, b);
  if (b.label)
    return term_binary(OP_NE, term_binary(OP_SLT, op == OP_ADD ? sum : a, op == OP_ADD ? a : sum),
                       term_is_negative(b));
  uint64_t step = op == OP_ADD ? b.bits : -b.bits;
  bool rises = (op == OP_ADD) == !(b.bits & sign_bit(b));
  return rises ? term_binary(OP_SLT, constant_like(a, sign_bit(a) - 1 - step), a)
               : term_with(OP_SLT, a, sign_bit(a) - step);
}

static struct term signed_product_overflows(struct term a, struct term b) {
  if (signed_bits(a) + signed_bits(b) <= a.width) return constant(0, 1);
  if (!b.label && b.bits && term_never_negative(b))
    return term_or(term_binary(OP_SLT, constant_like(a, (sign_bit(a) - 1) / b.bits), a),
                   term_with(OP_SLT, a, -(sign_bit(a) / b.bits)));
  struct term signs = term_with(OP_ASHR, term_binary(OP_MUL, a, b), a.width - 1);
  return term_binary(OP_NE, term_binary(OP_SMULH, a, b), signs);
}

static struct term unsigned_product_overflows(struct term a, struct term b) {
  if (bit_length(term_maximum(a)) + bit_length(term_maximum(b)) <= a.width) return constant(0, 1);
  if (!b.label) return term_binary(OP_ULT, constant_like(a, width_mask(a.width) / b.bits), a);
  return term_with(OP_NE, term_binary(OP_UMULH, a, b), 0);
}

struct term overflows(enum operation_code code, struct term a, struct term b) {
  if (!a.label && b.label && code != DO_SSUB_OVERFLOWS && code != DO_USUB_OVERFLOWS)
    return overflows(code, b, a);
  // clang-format off
  switch (code) {
  case DO_SADD_OVERFLOWS: return signed_sum_overflows(OP_ADD, a, b);
  case DO_SSUB_OVERFLOWS: return signed_sum_overflows(OP_SUB, a, b);
  case DO_SMUL_OVERFLOWS: return signed_product_overflows(a, b);
  case DO_UMUL_OVERFLOWS: return unsigned_product_overflows(a, b);
  case DO_USUB_OVERFLOWS: return term_binary(OP_ULT, a, b);
  default:
    if (term_never_negative(a) && term_never_negative(b)) return constant(0, 1);
    return term_binary(OP_ULT, term_not(b), a);
  }
  // clang-format on
}

static struct term checked_arithmetic(enum op op, enum operation_code check, struct term a,
                                      struct term b) {
  if (faults_wanted()) record_fault(FAULT_OVERFLOW, overflows(check, a, b));
  return term_binary(op, a, b);
}

static struct term divide(enum op op, struct term a, struct term b) {
  bool is_signed = op == OP_SDIV || op == OP_SREM;
  if (b.label && faults_wanted()) {
    record_fault(FAULT_DIVISION, term_with(OP_EQ, b, 0));
    if (is_signed)
      record_fault(FAULT_OVERFLOW,
                   term_and(term_with(OP_EQ, a, sign_bit(a)), term_with(OP_EQ, b, UINT64_MAX)));
  }
  if (is_signed && term_never_negative(a) && term_never_negative(b))
    op = op == OP_SDIV ? OP_UDIV : OP_UREM;
  return term_binary(op, a, b);
}

static struct term shift(enum op op, struct term a, struct term count) {
  if (count.bits >= a.width) return constant_like(a, 0);
  if (count.label && faults_wanted())
    record_fault(FAULT_SHIFT, term_binary(OP_ULE, constant_like(count, a.width), count));
  return term_binary(op, a, count);
}

/* The optimiser writes a signed product with a power of two like this. */
static struct term shift_without_overflow(struct term a, struct term count) {
  if (!count.label && count.bits + 1 < a.width && faults_wanted())
    record_fault(FAULT_OVERFLOW,
                 overflows(DO_SMUL_OVERFLOWS, a, constant_like(a, UINT64_C(1) << count.bits)));
  return shift(OP_SHL, a, count);
}

/* The optimiser writes `x < 0 ? -x : x` like this. */
static struct term absolute(struct term a) {
  if (a.width >= 32 && faults_wanted())
    record_fault(FAULT_OVERFLOW, term_with(OP_EQ, a, sign_bit(a)));
  struct term negated = term_negate(a);
  return term_select(term_is_negative(a), negated, a);
}

/* __builtin_clz and __builtin_ctz are undefined for 0. */
static struct term count_zeros(enum op op, struct term a, unsigned width) {
  if (faults_wanted()) record_fault(FAULT_ZERO_BITS, term_with(OP_EQ, a, 0));
  return term_unary(op, a, width);
}

static struct term reverse(struct term a, unsigned unit) {
  struct term reversed = term_extract(a, 0, unit);
  for (unsigned low = unit; low < a.width; low += unit)
    reversed = term_concat(reversed, term_extract(a, low, unit));
  return reversed;
}

static struct term funnel_shift(bool leftward, struct term high, struct term low,
                                struct term count) {
  unsigned width = high.width;
  count =
      width & (width - 1) ? term_with(OP_UREM, count, width) : term_with(OP_AND, count, width - 1);
  struct term rest = term_binary(OP_SUB, constant_like(count, width), count);
  struct term upper = term_binary(OP_SHL, high, leftward ? count : rest);
  return term_or(upper, term_binary(OP_LSHR, low, leftward ? rest : count));
}

static struct term pick(enum op less, bool lesser, struct term a, struct term b) {
  return term_select(term_binary(less, a, b), lesser ? a : b, lesser ? b : a);
}

struct term saturate(struct term a, unsigned width, bool is_signed) {
  uint64_t high = width_mask(width - is_signed);
  a = pick(OP_SLT, false, a, constant_like(a, is_signed ? ~high : 0));
  return term_extract(pick(OP_SLT, true, a, constant_like(a, high)), 0, width);
}

static struct term saturating_signed(enum op op, enum operation_code check, struct term a,
                                     struct term b) {
  struct term limit = term_select(term_is_negative(a), constant_like(a, sign_bit(a)),
                                  constant_like(a, sign_bit(a) - 1));
  struct term overflow = overflows(check, a, b);
  return term_select(overflow, limit, term_binary(op, a, b));
}

static struct term saturating_unsigned(enum op op, enum operation_code check, struct term a,
                                       struct term b) {
  struct term overflow = overflows(check, a, b);
  return term_select(overflow, constant_like(a, op == OP_ADD ? UINT64_MAX : 0),
                     term_binary(op, a, b));
}

static struct term three_way(enum op less, struct term a, struct term b, unsigned width) {
  struct term order = term_select(term_binary(less, a, b), constant(-1, width), constant(1, width));
  return term_select(term_binary(OP_EQ, a, b), constant(0, width), order);
}

static struct term average(struct term a, struct term b) {
  struct term half_difference = term_with(OP_LSHR, term_binary(OP_XOR, a, b), 1);
  return term_binary(OP_SUB, term_or(a, b), half_difference);
}

static struct term crc32c(struct term crc, struct term data) {
  for (unsigned low = 0; low < data.width; low += 8) {
    crc = term_binary(OP_XOR, crc, term_resize(term_extract(data, low, 8), crc.width, false));
    for (unsigned bit = 0; bit < 8; bit++) {
      struct term feedback = term_with(OP_AND, term_negate(term_with(OP_AND, crc, 1)), 0x82f63b78);
      crc = term_binary(OP_XOR, term_with(OP_LSHR, crc, 1), feedback);
    }
  }
  return crc;
}

static struct term keep_low_bits(struct term a, struct term count) {
  struct term above =
      term_binary(OP_SHL, constant_like(a, UINT64_MAX), term_with(OP_AND, count, 255));
  return term_and(a, term_not(above));
}

struct term operate(struct operation operation, struct term a, struct term b, struct term c) {
  unsigned code = operation.code, width = operation.result_width;
  // clang-format off
  switch (code) {
  case OP_ZEXT: case OP_EXTRACT: return term_resize(a, width, false);
  case OP_SEXT: return term_resize(a, width, true);
  case OP_SELECT: return term_select(a, b, c);
  case OP_CTPOP: return term_unary(code, a, width);
  case OP_CTLZ: case OP_CTTZ: return count_zeros(code, a, width);
  case OP_UDIV: case OP_SDIV: case OP_UREM: case OP_SREM: return divide(code, a, b);
  case DO_ADD_NSW: return checked_arithmetic(OP_ADD, DO_SADD_OVERFLOWS, a, b);
  case DO_SUB_NSW: return checked_arithmetic(OP_SUB, DO_SSUB_OVERFLOWS, a, b);
  case DO_MUL_NSW: return checked_arithmetic(OP_MUL, DO_SMUL_OVERFLOWS, a, b);
  case DO_SHL_NSW: return shift_without_overflow(a, b);
  case DO_SHL: return shift(OP_SHL, a, b);
  case DO_LSHR: return shift(OP_LSHR, a, b);
  case DO_ASHR: return shift(OP_ASHR, a, b);
  case DO_ABS: return absolute(a);
  case DO_SMIN: case DO_SMAX: return pick(OP_SLT, code == DO_SMIN, a, b);
  case DO_UMIN: case DO_UMAX: return pick(OP_ULT, code == DO_UMIN, a, b);
  case DO_SCMP: return three_way(OP_SLT, a, b, width);
  case DO_UCMP: return three_way(OP_ULT, a, b, width);
  case DO_BSWAP: return reverse(a, 8);
  case DO_BITREVERSE: return reverse(a, 1);
  case DO_FSHL: case DO_FSHR: return funnel_shift(code == DO_FSHL, a, b, c);
  case DO_SADD_SAT: return saturating_signed(OP_ADD, DO_SADD_OVERFLOWS, a, b);
  case DO_SSUB_SAT: return saturating_signed(OP_SUB, DO_SSUB_OVERFLOWS, a, b);
  case DO_UADD_SAT: return saturating_unsigned(OP_ADD, DO_UADD_OVERFLOWS, a, b);
  case DO_USUB_SAT: return saturating_unsigned(OP_SUB, DO_USUB_OVERFLOWS, a, b);
  case DO_SADD_OVERFLOWS: case DO_UADD_OVERFLOWS: case DO_SSUB_OVERFLOWS:
  case DO_USUB_OVERFLOWS: case DO_SMUL_OVERFLOWS: case DO_UMUL_OVERFLOWS:
    return overflows(code, a, b);
  case DO_NAND: return term_not(term_and(a, b));
  case DO_EXCHANGE: return b;
  case DO_AVERAGE: return average(a, b);
  case DO_BLEND: return term_select(term_is_negative(c), b, a);
  case DO_CRC32C: return crc32c(a, b);
  case DO_BZHI: return keep_low_bits(a, b);
  default: break;
  }
  // clang-format on
  if (code < OP_COUNT && !(op_table[code].properties & FLOATS)) return term_binary(code, a, b);
  return operate_on_floats(operation, a, b, c);
}
