#include "jigsaw/stages/inverse_estimate.h"

#include <math.h>

static int128 widen(uint64_t value, unsigned width, bool is_signed) {
  return is_signed ? (int128)sign_extend(value, width) : (int128)value;
}

static uint64_t estimate_factor(uint64_t product, uint64_t factor, unsigned width) {
  if (!factor) return 0;
  if (product % factor == 0) return product / factor;
  int128 p = widen(product, width, true), f = widen(factor, width, true);
  if (p % f == 0) return p / f;
  return product / factor;
}

/* Keeps the remainder where it can, so that a quotient and a remainder can be set in turn. */
static uint64_t estimate_for_quotient(unsigned side, int128 quotient, int128 a, int128 b) {
  if (side == 1) return quotient ? a / quotient : a + (a < 0 ? -1 : 1);
  uint64_t rest = b ? (a % b < 0 ? -(a % b) : a % b) : 0;
  return (uint64_t)quotient * (uint64_t)b + (quotient && (quotient < 0) != (b < 0) ? -rest : rest);
}

/* Keeps the quotient. */
static uint64_t estimate_for_remainder(unsigned side, int128 rest, int128 a, int128 b) {
  if (side == 1) return a == rest ? (a < 0 ? -a : a) + 1 : a - rest;
  int128 multiple = b ? a - a % b : 0;
  return (rest && (multiple < 0) != (rest < 0) ? -multiple : multiple) + rest;
}

static uint64_t estimate_for_high_half(uint64_t high, uint64_t factor, unsigned width,
                                       bool is_signed) {
  if (!factor) return 0;
  uint128 product = (uint128)widen(high, width, is_signed) << width;
  return is_signed ? (uint64_t)((int128)product / widen(factor, width, true))
                   : (uint64_t)(product / factor);
}

static uint64_t estimate_float(const struct node *node, unsigned from, unsigned side,
                               uint64_t result, uint64_t other) {
  if (node->op == OP_FPTOSI || node->op == OP_FPTOUI)
    return float_bits((double)widen(result, node->width, node->op == OP_FPTOSI), from);
  double r = float_number(result, node->width), y = float_number(other, node->width);
  // clang-format off
  switch (node->op) {
  case OP_FADD: return float_bits(r - y, from);
  case OP_FSUB: return float_bits(side ? y - r : r + y, from);
  case OP_FMUL: return float_bits(r / y, from);
  case OP_FDIV: return float_bits(side ? y / r : r * y, from);
  case OP_FSQRT: return float_bits(r * r, from);
  case OP_SITOFP: case OP_UITOFP: return fabs(r) < 0x1p64 ? (uint64_t)(int128)r : 0;
  default: return float_bits(r, from);
  }
  // clang-format on
}

uint64_t inverse_estimate(const struct graph *graph, const struct node *node, unsigned side,
                          uint64_t result) {
  unsigned width = node->width;
  uint64_t other = graph->nodes[node->arg[!side]].value;
  bool is_signed = node->op == OP_SDIV || node->op == OP_SREM || node->op == OP_SMULH;
  int128 a = widen(graph->nodes[node->arg[0]].value, width, is_signed);
  int128 b = widen(graph->nodes[node->arg[1]].value, width, is_signed);
  int128 r = widen(result, width, is_signed);
  // clang-format off
  switch (node->op) {
  case OP_ADD: return result - other;
  case OP_SUB: return side ? other - result : result + other;
  case OP_MUL: return estimate_factor(result, other, width);
  case OP_UMULH: case OP_SMULH: return estimate_for_high_half(result, other, width, is_signed);
  case OP_UDIV: case OP_SDIV: return estimate_for_quotient(side, r, a, b);
  case OP_UREM: case OP_SREM: return estimate_for_remainder(side, r, a, b);
  default: return estimate_float(node, graph->nodes[node->arg[0]].width, side, result, other);
  }
  // clang-format on
}
