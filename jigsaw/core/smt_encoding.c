/* The meaning of each operation in ops.def, in Z3's theories of bit vectors and floats. */
#include "jigsaw/core/smt_encoding.h"

#include "jigsaw/core/bits.h"
#include "support/alloc.h"

typedef Z3_ast binary_maker(Z3_context context, Z3_ast a, Z3_ast b);
typedef Z3_ast rounded_maker(Z3_context context, Z3_ast rounding, Z3_ast a, Z3_ast b);

// clang-format off
static binary_maker *const binary_makers[OP_COUNT] = {
  [OP_ADD] = Z3_mk_bvadd, [OP_SUB] = Z3_mk_bvsub, [OP_MUL] = Z3_mk_bvmul,
  [OP_UDIV] = Z3_mk_bvudiv, [OP_SDIV] = Z3_mk_bvsdiv,
  [OP_UREM] = Z3_mk_bvurem, [OP_SREM] = Z3_mk_bvsrem,
  [OP_AND] = Z3_mk_bvand, [OP_OR] = Z3_mk_bvor, [OP_XOR] = Z3_mk_bvxor,
  [OP_SHL] = Z3_mk_bvshl, [OP_LSHR] = Z3_mk_bvlshr, [OP_ASHR] = Z3_mk_bvashr,
  [OP_CONCAT] = Z3_mk_concat,
  [OP_EQ] = Z3_mk_eq, [OP_ULT] = Z3_mk_bvult, [OP_ULE] = Z3_mk_bvule,
  [OP_SLT] = Z3_mk_bvslt, [OP_SLE] = Z3_mk_bvsle,
  [OP_FEQ] = Z3_mk_fpa_eq, [OP_FLT] = Z3_mk_fpa_lt, [OP_FLE] = Z3_mk_fpa_leq,
};

static rounded_maker *const rounded_makers[OP_COUNT] = {
  [OP_FADD] = Z3_mk_fpa_add, [OP_FSUB] = Z3_mk_fpa_sub,
  [OP_FMUL] = Z3_mk_fpa_mul, [OP_FDIV] = Z3_mk_fpa_div,
};
// clang-format on

Z3_context smt_context(void) {
  Z3_config config = Z3_mk_config();
  Z3_context context = Z3_mk_context(config);
  Z3_del_config(config);
  if (!context) die("out of memory");
  Z3_set_error_handler(context, NULL);
  return context;
}

static unsigned width_of(Z3_context z, Z3_ast term) {
  return Z3_get_bv_sort_size(z, Z3_get_sort(z, term));
}

static Z3_ast number(Z3_context z, uint64_t value, unsigned width) {
  return Z3_mk_unsigned_int64(z, value & width_mask(width), Z3_mk_bv_sort(z, width));
}

Z3_ast smt_byte(Z3_context context, uint32_t offset) {
  return Z3_mk_const(context, Z3_mk_int_symbol(context, (int)offset), Z3_mk_bv_sort(context, 8));
}

Z3_ast smt_equals(Z3_context context, Z3_ast term, uint64_t value) {
  return Z3_mk_eq(context, term, number(context, value, width_of(context, term)));
}

static Z3_ast to_bit(Z3_context z, Z3_ast formula, bool truth) {
  return Z3_mk_ite(z, formula, number(z, truth, 1), number(z, !truth, 1));
}

static Z3_ast bit_is_set(Z3_context z, Z3_ast term, unsigned bit) {
  return smt_equals(z, Z3_mk_extract(z, bit, bit, term), 1);
}

static Z3_ast count_bits(Z3_context z, enum op op, unsigned width, Z3_ast a) {
  unsigned bits = bit_length(width);
  Z3_ast count = number(z, op == OP_CTPOP ? 0 : width, bits);
  for (unsigned i = 0; i < width; i++)
    if (op == OP_CTPOP)
      count = Z3_mk_bvadd(z, count, Z3_mk_zero_ext(z, bits - 1, Z3_mk_extract(z, i, i, a)));
    else
      count = Z3_mk_ite(z, bit_is_set(z, a, op == OP_CTLZ ? i : width - 1 - i),
                        number(z, width - 1 - i, bits), count);
  return Z3_mk_zero_ext(z, width - bits, count);
}

/* A tree of if-then-else terms, one level for each bit of the index. */
static Z3_ast look_up(Z3_context z, const struct node *node, const uint8_t *tables, Z3_ast index) {
  unsigned index_width = width_of(z, index), levels = MIN(bit_length(node->arg[2]), index_width);
  size_t count = MIN(node->arg[2], UINT64_C(1) << levels);
  Z3_ast zero = number(z, 0, node->width), *choices = xcalloc(count + 1, sizeof *choices);
  for (size_t i = 0; i < count; i++)
    choices[i] = number(z, node_apply(node, index_width, i, 0, 0, tables), node->width);
  for (unsigned level = 0; level < levels; level++, count = (count + 1) / 2) {
    Z3_ast is_odd = bit_is_set(z, index, level);
    choices[count] = zero;
    for (size_t i = 0; i < count; i += 2)
      choices[i / 2] = choices[i] == choices[i + 1]
                           ? choices[i]
                           : Z3_mk_ite(z, is_odd, choices[i + 1], choices[i]);
  }
  Z3_ast result = count ? choices[0] : zero;
  free(choices);
  if (levels == index_width) return result;
  return Z3_mk_ite(z, smt_equals(z, Z3_mk_extract(z, index_width - 1, levels, index), 0), result,
                   zero);
}

static Z3_sort float_sort(Z3_context z, unsigned width) {
  return width == 32 ? Z3_mk_fpa_sort_32(z) : Z3_mk_fpa_sort_64(z);
}

static Z3_ast to_float(Z3_context z, Z3_ast bits) {
  return Z3_mk_fpa_to_fp_bv(z, bits, float_sort(z, width_of(z, bits)));
}

static Z3_ast to_pattern(Z3_context z, Z3_ast x, unsigned width) {
  return Z3_mk_ite(z, Z3_mk_fpa_is_nan(z, x), number(z, quiet_nan(width), width),
                   Z3_mk_fpa_to_ieee_bv(z, x));
}

/* Converts a float by shifting its significand, which is far less for Z3 to do than its own
 * conversion. */
static Z3_ast to_integer(Z3_context z, Z3_ast bits, unsigned width, bool is_signed) {
  unsigned from = width_of(z, bits), fraction = from == 32 ? 23 : 52, wide = 65 + fraction;
  uint64_t bias = from == 32 ? 127 : 1023;
  Z3_ast exponent =
      Z3_mk_zero_ext(z, wide - (from - 1 - fraction), Z3_mk_extract(z, from - 2, fraction, bits));
  exponent = Z3_mk_bvsub(z, exponent, number(z, bias, wide));
  Z3_ast significand = Z3_mk_concat(z, number(z, 1, 65), Z3_mk_extract(z, fraction - 1, 0, bits));
  Z3_ast whole = Z3_mk_extract(z, wide - 1, fraction, Z3_mk_bvshl(z, significand, exponent));
  Z3_ast negative = bit_is_set(z, bits, from - 1);
  Z3_ast limit = Z3_mk_ite(z, negative, number(z, is_signed ? sign_bit(width) : 0, 65),
                           number(z, width_mask(width - is_signed), 65));
  Z3_ast conditions[] = {Z3_mk_bvult(z, exponent, number(z, 64, wide)),
                         Z3_mk_bvule(z, whole, limit)};
  whole = Z3_mk_extract(z, width - 1, 0, Z3_mk_ite(z, negative, Z3_mk_bvneg(z, whole), whole));
  return Z3_mk_ite(z, Z3_mk_and(z, 2, conditions), whole, number(z, 0, width));
}

static Z3_ast float_term(Z3_context z, enum op op, unsigned width, Z3_ast a, Z3_ast b) {
  if (op == OP_FPTOSI || op == OP_FPTOUI) return to_integer(z, a, width, op == OP_FPTOSI);
  if (binary_makers[op])
    return to_bit(z, binary_makers[op](z, to_float(z, a), to_float(z, b)), true);
  Z3_ast nearest = Z3_mk_fpa_rne(z), x;
  Z3_sort sort = float_sort(z, width);
  if (rounded_makers[op])
    x = rounded_makers[op](z, nearest, to_float(z, a), to_float(z, b));
  else if (op == OP_FSQRT)
    x = Z3_mk_fpa_sqrt(z, nearest, to_float(z, a));
  else if (op == OP_FFLOOR)
    x = Z3_mk_fpa_round_to_integral(z, Z3_mk_fpa_rtn(z), to_float(z, a));
  else if (op == OP_FCAST)
    x = Z3_mk_fpa_to_fp_float(z, nearest, to_float(z, a), sort);
  else
    x = Z3_mk_fpa_to_fp_signed(
        z, nearest, (op == OP_SITOFP ? Z3_mk_sign_ext : Z3_mk_zero_ext)(z, 65 - width_of(z, a), a),
        sort);
  return to_pattern(z, x, width);
}

static Z3_ast high_half(Z3_context z, unsigned width, bool is_signed, Z3_ast a, Z3_ast b) {
  Z3_ast (*extend)(Z3_context, unsigned, Z3_ast) = is_signed ? Z3_mk_sign_ext : Z3_mk_zero_ext;
  return Z3_mk_extract(z, 2 * width - 1, width,
                       Z3_mk_bvmul(z, extend(z, width, a), extend(z, width, b)));
}

static Z3_ast read_input(Z3_context z, const struct node *node) {
  Z3_ast value = smt_byte(z, node->arg[0]);
  for (unsigned i = 1; i < node->width / 8U; i++)
    value = Z3_mk_concat(z, smt_byte(z, node->arg[0] + i), value);
  return value;
}

Z3_ast smt_term(Z3_context context, const struct node *nodes, const uint8_t *tables, label_t label,
                const Z3_ast *terms) {
  Z3_context z = context;
  const struct node *node = &nodes[label];
  unsigned width = node->width;
  Z3_ast operands[3] = {0};
  for (unsigned i = 0; i < op_table[node->op].operands && i < 3; i++)
    operands[i] = terms[node->arg[i]];
  Z3_ast a = operands[0], b = operands[1], c = operands[2];
  if (op_table[node->op].properties & FLOATS) return float_term(z, node->op, width, a, b);
  // clang-format off
  switch (node->op) {
  case OP_CONST: return number(z, node->value, width);
  case OP_INPUT: return read_input(z, node);
  case OP_UMULH: case OP_SMULH: return high_half(z, width, node->op == OP_SMULH, a, b);
  case OP_UDIVW:
    return Z3_mk_extract(z, width - 1, 0,
                         Z3_mk_bvudiv(z, Z3_mk_concat(z, a, b), Z3_mk_zero_ext(z, width, c)));
  case OP_CTPOP: case OP_CTLZ: case OP_CTTZ: return count_bits(z, node->op, width, a);
  case OP_ZEXT: return Z3_mk_zero_ext(z, width - width_of(z, a), a);
  case OP_SEXT: return Z3_mk_sign_ext(z, width - width_of(z, a), a);
  case OP_EXTRACT: return Z3_mk_extract(z, node->low + width - 1, node->low, a);
  case OP_SELECT: return Z3_mk_ite(z, smt_equals(z, a, 1), b, c);
  case OP_LOOKUP: return look_up(z, node, tables, a);
  case OP_NE: return to_bit(z, Z3_mk_eq(z, a, b), false);
  default: break;
  }
  // clang-format on
  Z3_ast term = binary_makers[node->op](z, a, b);
  return op_table[node->op].properties & COMPARES ? to_bit(z, term, true) : term;
}
