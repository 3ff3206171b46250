/* The value of a number that the C library has just read from text. The path comes to depend on
 * which characters are digits; the digits themselves, and the sign, stay free. */
#pragma once

#include "runtime/models/text.h"

struct numeral {
  const char *start; /* white space may come first */
  const char *end;   /* the first character that was not used; `start` if there was no number */
  bool may_grow;     /* it would have gone on, had that character been a digit */
};

/* 64 bits, which are wrong if the real function met an overflow. `base` is as for strtol. `end`,
 * unless null, gets the address after the last digit. */
struct term integer_value(struct numeral numeral, int base, struct term *end);

/* The bits of a double. It has no label unless a single rounding gives it. */
struct term real_value(struct numeral numeral);

/* The term, cut or rounded to `width` bits, if that gives what the real function did. */
struct term converted(struct term value, uint64_t bits, unsigned width, bool is_real);
