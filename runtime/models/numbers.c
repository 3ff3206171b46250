/* Models of strtol, strtod and their kin. A number is a sum of its digits times constants, which is
 * easy to invert. Around that sum are selects for a minus sign in place of the first digit, and for
 * more digits after the last. */
#include "runtime/models/numbers.h"

#include "support/tuning.h"

#include <locale.h>

enum {
  EXACT_DIGITS = 15, /* a double holds such an integer exactly */
  EXACT_POWER = 22,  /* and such a power of ten */
};

static bool is_sign(char c) { return c == '-' || c == '+'; }

static void pin_character(const char *at) {
  record_condition(term_with(OP_EQ, term_at(at, 1), (uint8_t)*at));
}

static struct term is_digit(struct term character, unsigned base) {
  struct term decimal = term_within(character, '0', '0' + smaller(base, 10) - 1);
  if (base <= 10) return decimal;
  return term_or(decimal,
                 term_within(term_with(OP_OR, character, 'a' - 'A'), 'a', 'a' + base - 11));
}

static struct term append_digit(struct term value, struct term character, unsigned base) {
  struct term digit = term_with(OP_SUB, character, '0');
  if (base > 10) {
    struct term letter = term_with(OP_SUB, term_with(OP_OR, character, 'a' - 'A'), 'a' - 10);
    digit = term_select(term_with(OP_ULE, character, '9'), digit, letter);
  }
  digit = term_resize(digit, 64, false);
  return term_binary(OP_ADD, term_with(OP_MUL, value, base), digit);
}

/* The characters of an integer: `present` that the number has, then those that it might take. */
struct digits {
  struct term characters[TRACER_NUMBER_DIGITS];
  size_t present, count;
  unsigned base;
};

static struct term value_from(const struct digits *digits, size_t first) {
  struct term values[TRACER_NUMBER_DIGITS + 1] = {0};
  values[first] = word(0);
  for (size_t i = first; i < digits->count; i++)
    values[i + 1] = append_digit(values[i], digits->characters[i], digits->base);
  struct term value = values[digits->count];
  for (size_t i = digits->count; i-- > larger(digits->present, first);)
    value = term_select(is_digit(digits->characters[i], digits->base), value, values[i]);
  return value;
}

static struct term end_of(const struct digits *digits, const char *first) {
  struct term end = word((uintptr_t)(first + digits->count));
  for (size_t i = digits->count; i-- > digits->present;)
    end = term_select(is_digit(digits->characters[i], digits->base), end,
                      word((uintptr_t)(first + i)));
  return end;
}

/* Pins what tells the base, and steps past it. */
static const char *skip_prefix(const char *at, const char *end, int *base) {
  bool is_hex =
      (*base == 0 || *base == 16) && end - at > 2 && at[0] == '0' && (at[1] | 0x20) == 'x';
  if (*base == 0) record_condition(term_with(OP_EQ, term_at(at, 1), '0'));
  if (*base == 0) *base = is_hex ? 16 : *at == '0' ? 8 : 10;
  if (!is_hex) return at;
  pin_character(at);
  pin_character(at + 1);
  return at + 2;
}

static void gather_digits(struct digits *digits, const char *first, struct numeral numeral) {
  digits->present = numeral.end - first;
  struct text text = text_of(first, digits->present + numeral.may_grow);
  size_t most =
      numeral.may_grow ? larger(digits->present + 1, TRACER_NUMBER_GROWN_DIGITS) : digits->present;
  while (digits->count < most &&
         text_peek(text, digits->count, &digits->characters[digits->count]) &&
         (digits->count < digits->present || digits->characters[digits->count].label))
    digits->count++;
}

struct term integer_value(struct numeral numeral, int base, struct term *end) {
  const char *at = skip_space(numeral.start);
  if (end) *end = word((uintptr_t)numeral.end);
  if (numeral.end <= at)
    record_condition(is_digit(term_at(at + is_sign(*at), 1), base ? base : 10));
  if (numeral.end <= at || numeral.end - at >= TRACER_NUMBER_DIGITS) return word(0);
  if (!any_label(at, numeral.end - at + numeral.may_grow)) return word(0);

  /* In decimal the first character may be a digit or a minus sign. Any other sign stays. */
  bool sign_is_free = base == 10 && *at != '+', is_negative = *at == '-';
  if (!sign_is_free && is_sign(*at)) pin_character(at++);
  const char *first = skip_prefix(at, numeral.end, &base);
  struct digits digits = {.base = base};
  gather_digits(&digits, first, numeral);
  struct term minus = constant(is_negative, 1);
  if (sign_is_free && digits.count > 1) minus = term_with(OP_EQ, digits.characters[0], '-');
  for (size_t i = 0; i < digits.present; i++) {
    struct term fits = is_digit(digits.characters[i], base);
    record_condition(i == 0 && sign_is_free ? term_or(fits, minus) : fits);
  }
  if (end) *end = end_of(&digits, first);
  struct term negative =
      is_constant(minus, 0) ? word(0) : term_negate(value_from(&digits, sign_is_free));
  return is_constant(minus, 1) ? negative : term_select(minus, negative, value_from(&digits, 0));
}

static struct term scale(struct term mantissa, long power) {
  double factor = 1;
  for (long i = 0; i < power || i < -power; i++)
    factor *= 10;
  struct term value = term_unary(OP_UITOFP, mantissa, 64);
  return power ? term_with(power < 0 ? OP_FDIV : OP_FMUL, value, bits_of_double(factor)) : value;
}

static long pinned_exponent(const char *at, const char *end) {
  long exponent = 0;
  bool is_negative = false;
  for (; at < end; at++) {
    pin_character(at);
    is_negative |= *at == '-';
    if (*at >= '0' && *at <= '9') exponent = (long)smaller(exponent * 10 + (*at - '0'), INT16_MAX);
  }
  return is_negative ? -exponent : exponent;
}

struct term real_value(struct numeral numeral) {
  const char *at = skip_space(numeral.start);
  if (numeral.end <= at) record_condition(is_digit(term_at(at + is_sign(*at), 1), 10));
  if (numeral.end <= at || !any_label(at, numeral.end - at)) return word(0);
  bool is_negative = *at == '-', in_fraction = false;
  if (is_sign(*at)) pin_character(at++);
  struct term mantissa = word(0);
  long power = 0, count = 0;
  for (; at < numeral.end && (*at | 0x20) != 'e'; at++) {
    if (*at < '0' || *at > '9') {
      if (in_fraction || (*at != '.' && *at != ',')) break;
      pin_character(at);
      in_fraction = true;
      continue;
    }
    record_condition(is_digit(term_at(at, 1), 10));
    mantissa = append_digit(mantissa, term_at(at, 1), 10);
    power -= in_fraction;
    count++;
  }
  bool is_decimal = at == numeral.end || (*at | 0x20) == 'e';
  power += pinned_exponent(at, numeral.end);
  if (numeral.may_grow) record_condition(is_digit(term_at(numeral.end, 1), 10));
  if (!is_decimal || count > EXACT_DIGITS || power < -EXACT_POWER || power > EXACT_POWER) {
    record_loss(LOSS_CONVERSION);
    return word(0);
  }
  return term_with(OP_XOR, scale(mantissa, power), (uint64_t)is_negative << 63);
}

struct term converted(struct term value, uint64_t bits, unsigned width, bool is_real) {
  if (width < 64)
    value = is_real ? term_unary(OP_FCAST, value, width) : term_extract(value, 0, width);
  struct term result = term_matching(value.label, bits & width_mask(width), width);
  if (value.label && !result.label) record_loss(LOSS_CONVERSION);
  return result;
}

static uint64_t give_integer(struct passed_labels call, const char *text, char *end,
                             char **end_place, int base, uint64_t result, unsigned width) {
  if (end_place && end) *end_place = end;
  if (!run_has_begun() || !end) return result; /* a bad base leaves the end unset */
  note_access(pointer_argument(call, 0, text), word(1));
  struct term end_term;
  struct term value = integer_value((struct numeral){text, end, true}, base, &end_term);
  if (end_place) explain_at(end_place, end_term);
  return give(result, converted(value, result, width, false));
}

#define MODEL_STRTOL(name)                                                                         \
  MODEL(long, name, const char *text, char **end_place, int base) {                                \
    struct passed_labels call = take_call();                                                       \
    char *end = NULL;                                                                              \
    long result = REAL(name)(text, &end, base);                                                    \
    return give_integer(call, text, end, end_place, base, result, 64);                             \
  }
#define MODEL_STRTOL_IN_EACH_STANDARD(name) MODEL_STRTOL(name) MODEL_STRTOL(__isoc23_##name)

MODEL_STRTOL_IN_EACH_STANDARD(strtol)
MODEL_STRTOL_IN_EACH_STANDARD(strtoul)
MODEL_STRTOL_IN_EACH_STANDARD(strtoll)
MODEL_STRTOL_IN_EACH_STANDARD(strtoull)
MODEL_STRTOL_IN_EACH_STANDARD(strtoimax)
MODEL_STRTOL_IN_EACH_STANDARD(strtoumax)

#define MODEL_ATOI(type, name)                                                                     \
  MODEL(type, name, const char *text) {                                                            \
    struct passed_labels call = take_call();                                                       \
    char *end = NULL;                                                                              \
    long result = REAL(strtol)(text, &end, 10);                                                    \
    return (type)give_integer(call, text, end, NULL, 10, result, 8 * sizeof(type));                \
  }

MODEL_ATOI(int, atoi)
MODEL_ATOI(long, atol)
MODEL_ATOI(long long, atoll)

static void give_real(struct passed_labels call, const char *text, char *end, char **end_place,
                      const void *result, unsigned size) {
  if (end_place) *end_place = end;
  if (!run_has_begun()) return;
  if (end_place) shadow_clear(end_place, sizeof end);
  note_access(pointer_argument(call, 0, text), word(1));
  uint64_t bits = read_bits(result, size);
  give(bits, converted(real_value((struct numeral){text, end, true}), bits, 8 * size, true));
}

#define MODEL_STRTOD(type, name)                                                                   \
  MODEL(type, name, const char *text, char **end_place) {                                          \
    struct passed_labels call = take_call();                                                       \
    char *end;                                                                                     \
    type result = REAL(name)(text, &end);                                                          \
    give_real(call, text, end, end_place, &result, sizeof result);                                 \
    return result;                                                                                 \
  }                                                                                                \
  MODEL(type, name##_l, const char *text, char **end_place, locale_t locale) {                     \
    struct passed_labels call = take_call();                                                       \
    char *end;                                                                                     \
    type result = REAL(name##_l)(text, &end, locale);                                              \
    give_real(call, text, end, end_place, &result, sizeof result);                                 \
    return result;                                                                                 \
  }

MODEL_STRTOD(double, strtod)
MODEL_STRTOD(float, strtof)

MODEL(double, atof, const char *text) { return model_strtod(text, NULL); }
