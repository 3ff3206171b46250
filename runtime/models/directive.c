/* Parses formats only as far as is needed to step over their arguments. Numbered arguments, long
 * doubles and conversions that allocate are not followed. */
#include "runtime/models/directive.h"

enum { MAX_NUMBER = 1 << 24 };

static bool is_one_of(char c, const char *set) {
  while (*set && *set != c)
    set++;
  return *set != 0;
}

static long parse_number(const char **at, struct directive *directive) {
  long number = -1;
  if (**at == '*') {
    directive->stars++;
    ++*at;
  }
  for (; **at >= '0' && **at <= '9'; ++*at)
    if (number < MAX_NUMBER) number = (number < 0 ? 0 : 10 * number) + (**at - '0');
  return number;
}

static const char *skip_set(const char *at) {
  at += *at == '^';
  at += *at == ']';
  while (*at && *at != ']')
    at++;
  return at + (*at != 0);
}

struct directive directive_parse(const char *format, bool for_scanf) {
  struct directive directive = {.start = format, .size = sizeof(int), .precision = -1};
  const char *at = format + 1;
  for (; !for_scanf && is_one_of(*at, "-+ #0"); at++) {
    directive.left_justified |= *at == '-';
    directive.zero_padded |= *at == '0';
  }
  directive.width = parse_number(&at, &directive);
  if (*at == '.') {
    at++;
    directive.precision = parse_number(&at, &directive);
  }
  for (; is_one_of(*at, "hljztq"); at++) {
    directive.size = *at == 'h' ? (directive.size + 1) / 2 : sizeof(long);
    directive.is_long |= *at == 'l';
  }
  if (is_one_of(*at, for_scanf ? "diouxXaAeEfFgGcspn%[" : "diouxXaAeEfFgGcspn%"))
    directive.conversion = *at;
  directive.end = *at == '[' ? skip_set(at + 1) : at + (*at != 0);
  return directive;
}
