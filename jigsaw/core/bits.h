/* Arithmetic on bit vectors that all parts of the solver share. */
#pragma once

#include "protocol/expr.h"

#include <string.h>
#include <sys/param.h> /* MIN and MAX */

typedef __int128 int128;
typedef unsigned __int128 uint128;

static inline uint64_t sign_bit(unsigned width) { return UINT64_C(1) << (width - 1) % 64; }

static inline unsigned bit_length(uint64_t value) {
  return value ? 64 - __builtin_clzll(value) : 0;
}

static inline unsigned trailing_zeros(uint64_t value) {
  return value ? __builtin_ctzll(value) : 64;
}

/* Every bit up to the highest that is set. */
static inline uint64_t bits_up_to(uint64_t value) { return width_mask(bit_length(value)); }

/* `chosen` within the mask, and `others` outside it. */
static inline uint64_t bits_blend(uint64_t mask, uint64_t chosen, uint64_t others) {
  return (chosen & mask) | (others & ~mask);
}

static inline uint64_t shift_left(uint64_t value, uint64_t by) { return by < 64 ? value << by : 0; }

static inline uint64_t shift_right(uint64_t value, uint64_t by) {
  return by < 64 ? value >> by : 0;
}

/* Division that rounds toward minus infinity. The divisor must be positive. */
static inline int128 divide_down(int128 a, int128 b) {
  if (a == (int64_t)a && b == (int64_t)b) /* far cheaper */
    return (int64_t)a / (int64_t)b - ((int64_t)a % (int64_t)b < 0);
  return a / b - (a % b < 0);
}

/* The x for which x * factor has the low `width` bits of `product`, if there is one. Only the low
 * width - trailing_zeros(factor) bits of x matter. */
static inline uint64_t divide_modular(uint64_t product, uint64_t factor, unsigned width) {
  unsigned twos = trailing_zeros(factor);
  if (twos >= width) return 0;
  uint64_t odd = factor >> twos, inverse = odd;
  for (int i = 0; i < 5; i++) /* Newton's iteration doubles the bits that are right */
    inverse *= 2 - odd * inverse;
  return (product >> twos) * inverse & width_mask(width - twos);
}

static inline double float_number(uint64_t bits, unsigned width) {
  uint32_t low = bits;
  float narrow = 0;
  double wide = 0;
  memcpy(&narrow, &low, sizeof narrow);
  memcpy(&wide, &bits, sizeof wide);
  return width == 32 ? narrow : wide;
}

static inline uint64_t float_bits(double number, unsigned width) {
  float narrow = (float)number;
  uint32_t low = 0;
  uint64_t bits = 0;
  memcpy(&low, &narrow, sizeof low);
  memcpy(&bits, &number, sizeof bits);
  return width == 32 ? low : bits;
}

static inline uint64_t quiet_nan(unsigned width) {
  return width == 32 ? 0x7fc00000 : UINT64_C(0x7ff8000000000000);
}
