/* One conversion of a printf or scanf format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct directive {
  const char *start, *end; /* from its % to past its last character */
  char conversion;         /* 0 if it is of a kind that the models do not follow */
  unsigned size;           /* in bytes, of the integer that its length modifier names */
  bool is_long;            /* it has the modifier l */
  bool left_justified, zero_padded;
  unsigned stars;
  long width, precision; /* -1 if absent or a star */
};

/* `format` points to a %. */
struct directive directive_parse(const char *format, bool for_scanf);

static inline unsigned directive_base(const struct directive *directive) {
  char conversion = directive->conversion;
  if (conversion == 'd' || conversion == 'i' || conversion == 'u') return 10;
  return conversion == 'o' ? 8 : conversion == 'x' || conversion == 'X' ? 16 : 0;
}

static inline bool directive_is_real(const struct directive *directive) {
  char conversion = (char)(directive->conversion | 0x20);
  return conversion == 'a' || (conversion >= 'e' && conversion <= 'g');
}
