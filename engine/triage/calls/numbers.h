/* The numbers in an argument's data: one number, or an array of wider ones, or what a stub hands
 * back. Texts and arrays of bytes are input, and hold none. */
#pragma once

#include "engine/api/sequence.h"

/* It holds each value of each type of number. */
typedef long double number_t;

struct number_type {
  size_t size; /* 0 if the argument holds no numbers */
  bool is_signed, is_floating, is_array;
};

struct number_type number_type_of(const struct slot *slot,
                                  const struct sequence_argument *argument);

number_t number_largest(struct number_type type);
number_t number_smallest(struct number_type type);

/* The number in the data that is furthest from zero. A NaN is further than any. */
number_t number_furthest(struct number_type type, const struct bytes *data);

/* Data with as many numbers, which are all this one, or as near to it as the type allows. */
struct bytes number_fill(struct number_type type, const struct bytes *data, number_t value);

/* The same, but only those further than `bound` from zero change, and keep their signs. */
struct bytes number_clamp(struct number_type type, const struct bytes *data, number_t bound);
