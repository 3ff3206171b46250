#include "jigsaw/core/abstract_value.h"

static bool meet_range(struct abstract_value *abstract, uint64_t low, uint64_t span,
                       unsigned width) {
  uint64_t ahead = (low - abstract->low) & width_mask(width), behind = -ahead & width_mask(width);
  bool starts_inside = ahead <= abstract->span, covers_start = behind <= span;
  if (starts_inside && covers_start) { /* they may share two pieces, which the smaller covers */
    if (span < abstract->span) abstract->low = low, abstract->span = span;
  } else if (starts_inside) {
    abstract->low = low, abstract->span = MIN(span, abstract->span - ahead);
  } else if (covers_start) {
    abstract->span = MIN(abstract->span, span - behind);
  }
  return starts_inside || covers_start;
}

bool abstract_reduce(struct abstract_value *abstract, unsigned width) {
  uint64_t mask = width_mask(width);
  if (abstract->zeros & abstract->ones) return false;
  if (!meet_range(abstract, abstract->ones, ~abstract_known_bits(abstract) & mask, width))
    return false;
  if (abstract->span > mask - abstract->low) return true;
  uint64_t common = ~bits_up_to(abstract->low ^ (abstract->low + abstract->span)) & mask;
  abstract->ones |= abstract->low & common;
  abstract->zeros |= ~abstract->low & common;
  return !(abstract->zeros & abstract->ones);
}

bool abstract_meet(struct abstract_value *abstract, const struct abstract_value *more,
                   unsigned width) {
  abstract->zeros |= more->zeros;
  abstract->ones |= more->ones;
  return meet_range(abstract, more->low, more->span, width) && abstract_reduce(abstract, width);
}

struct abstract_value abstract_of_set(const struct byte_set *set) {
  static const uint64_t with_bit[6] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                       0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  uint64_t min = 255, max = 0, folded = 0, can_be_one = 0, can_be_zero = 0;
  for (unsigned i = 0; i < 4; i++) {
    if (!set->words[i]) continue;
    min = MIN(min, 64 * i + trailing_zeros(set->words[i]));
    max = 64 * i + bit_length(set->words[i]) - 1;
    folded |= set->words[i];
    can_be_one |= i << 6;
    can_be_zero |= (3 - i) << 6;
  }
  for (unsigned bit = 0; bit < 6; bit++) {
    can_be_one |= (uint64_t)((folded & with_bit[bit]) != 0) << bit;
    can_be_zero |= (uint64_t)((folded & ~with_bit[bit]) != 0) << bit;
  }
  return (struct abstract_value){~can_be_one & 255, ~can_be_zero & 255, min, max - min};
}

struct abstract_value abstract_of_values(const uint64_t *values, size_t count, unsigned width) {
  uint64_t sign = sign_bit(width), any = 0, all = UINT64_MAX;
  uint64_t min = UINT64_MAX, max = 0, signed_min = UINT64_MAX, signed_max = 0;
  for (size_t i = 0; i < count; i++) {
    any |= values[i];
    all &= values[i];
    min = MIN(min, values[i]);
    max = MAX(max, values[i]);
    signed_min = MIN(signed_min, values[i] ^ sign);
    signed_max = MAX(signed_max, values[i] ^ sign);
  }
  struct abstract_value result =
      abstract_narrower(abstract_between(min, max, width),
                        abstract_between(signed_min ^ sign, signed_max ^ sign, width));
  result.zeros = ~any & width_mask(width);
  result.ones = all;
  return result;
}

struct abstract_value abstract_join(const struct abstract_value *a, const struct abstract_value *b,
                                    unsigned width) {
  struct abstract_value result = abstract_top(width);
  for (int is_signed = 0; is_signed < 2; is_signed++) {
    struct interval x = interval_of(a, width, is_signed), y = interval_of(b, width, is_signed);
    result = abstract_narrower(result, abstract_range(MIN(x.min, y.min), MAX(x.max, y.max), width));
  }
  result.zeros = a->zeros & b->zeros;
  result.ones = a->ones & b->ones;
  return result;
}

uint64_t abstract_round(const struct abstract_value *abstract, uint64_t value, int direction,
                        unsigned width) {
  uint64_t flip = direction < 0 ? width_mask(width) : 0, known = abstract_known_bits(abstract);
  uint64_t ones = (abstract->ones ^ flip) & known, rising = value ^ flip;
  uint64_t wrong = (rising ^ ones) & known, below = bits_up_to(wrong);
  if (!wrong) return value;
  bool too_high = rising & (below ^ below >> 1);
  uint64_t upper = too_high ? (rising | below | known) + 1 : rising & ~below;
  return (bits_blend(known, ones, upper) ^ flip) & width_mask(width);
}
