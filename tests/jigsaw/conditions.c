/* Kinds of condition that the solver handles without Z3. Each test builds nested conditions whose
 * constants come from a random secret input. They are solved as the engine would: one after
 * another, keeping those before. */
#include "tests/jigsaw/path_builder.h"

#include "jigsaw/core/bits.h"

enum { SIZE = 64, SECRETS = 20 };

struct kind {
  void (*build)(void);
  int effort; /* the least that solves it for every secret */
};

static uint8_t secret[SIZE];
static struct rng rng;
static VEC(label_t) conditions;

static void require(label_t condition) { VEC_PUSH(&conditions, condition); }

static uint64_t secret_value(label_t label) { return evaluate_all(secret, SIZE)[label]; }

/* Requires the value that the secret gives. */
static void match(label_t label) { require(with(OP_EQ, label, secret_value(label))); }

static label_t word(unsigned index) { return input(4 * index, 32); }

static label_t byte(unsigned offset, unsigned width) {
  return unary(OP_ZEXT, input(offset, 8), width);
}

static label_t plus(label_t a, label_t b) { return binary(OP_ADD, a, b); }

static label_t times(label_t a, uint64_t factor) { return with(OP_MUL, a, factor); }

static label_t crc32(unsigned size, bool by_table) {
  uint32_t table[256];
  for (uint32_t i = 0; i < 256; i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++)
      table[i] = table[i] >> 1 ^ (0xedb88320 & -(table[i] & 1));
  }
  label_t crc = constant(UINT32_MAX, 32);
  for (unsigned i = 0; i < size; i++) {
    crc = binary(OP_XOR, crc, byte(i, 32));
    if (by_table)
      crc = binary(OP_XOR, with(OP_LSHR, crc, 8), lookup(with(OP_AND, crc, 255), table, 256, 32));
    for (int bit = 0; bit < 8 && !by_table; bit++) {
      label_t odd = binary(OP_SUB, constant(0, 32), with(OP_AND, crc, 1));
      crc = binary(OP_XOR, with(OP_LSHR, crc, 1), with(OP_AND, odd, 0xedb88320));
    }
  }
  return with(OP_XOR, crc, UINT32_MAX);
}

static void stored_checksum(void) {
  require(binary(OP_EQ, crc32(60, false), word(15)));
  match(times(word(0), 77));
}

static void constant_checksum(void) {
  match(crc32(12, true));
  match(word(0));
}

static void sum_of_bytes(void) {
  label_t sum = constant(0, 32);
  for (unsigned i = 0; i < 48; i++)
    sum = plus(sum, byte(i, 32));
  match(sum);
  match(word(3));
}

static void linear_system(void) {
  for (int row = 0; row < 3; row++) {
    label_t sum = constant(0, 32);
    for (unsigned i = 0; i < 4; i++)
      sum = plus(sum, times(word(i), rng_below(&rng, 41) - 20));
    match(sum);
  }
}

static void cycle_of_equations(void) {
  match(plus(times(word(0), 3), times(word(1), 5)));
  match(binary(OP_XOR, word(1), word(2)));
  match(binary(OP_SUB, word(2), word(3)));
  match(plus(word(3), times(word(0), 2)));
}

static void sum_and_difference(void) {
  match(plus(word(0), word(1)));
  match(binary(OP_SUB, word(0), word(1)));
}

static void mixed_bits(void) {
  label_t x = input(0, 64);
  x = times(binary(OP_XOR, x, with(OP_LSHR, x, 30)), 0xbf58476d1ce4e5b9);
  x = times(binary(OP_XOR, x, with(OP_LSHR, x, 27)), 0x94d049bb133111eb);
  match(binary(OP_XOR, x, with(OP_LSHR, x, 31)));
}

static void shift_register(void) {
  label_t x = binary(OP_XOR, word(0), with(OP_SHL, word(0), 13));
  x = binary(OP_XOR, x, with(OP_LSHR, x, 17));
  match(binary(OP_XOR, x, with(OP_SHL, x, 5)));
}

static void polynomial(void) { match(plus(binary(OP_MUL, word(0), word(0)), times(word(0), 6))); }

static void quotient_and_remainder(void) {
  match(with(OP_UDIV, word(0), 1009));
  match(with(OP_UREM, word(0), 1009));
  label_t divisor = with(OP_ADD, with(OP_AND, word(2), 0xffff), 2);
  match(binary(OP_SDIV, word(1), divisor));
  match(binary(OP_SREM, word(1), divisor));
}

static void two_remainders(void) {
  match(with(OP_UREM, word(0), 1009));
  match(with(OP_UREM, word(0), 997));
}

static void modular_product(void) {
  match(with(OP_UREM, times(unary(OP_ZEXT, word(0), 64), 48271), INT32_MAX));
}

static void two_factors(void) {
  label_t a = unary(OP_ZEXT, input(0, 16), 64), b = unary(OP_ZEXT, input(2, 24), 64);
  match(binary(OP_MUL, a, b));
}

static void cipher_rounds(void) {
  label_t halves[2] = {word(0), word(1)};
  for (unsigned round = 0; round < 16; round++) {
    label_t x = halves[!(round % 2)];
    label_t mixed = binary(OP_XOR, with(OP_ADD, with(OP_SHL, x, 4), round), with(OP_LSHR, x, 5));
    halves[round % 2] = plus(halves[round % 2], binary(OP_XOR, mixed, with(OP_ADD, x, 0x9e3779b9)));
  }
  match(binary(OP_CONCAT, halves[0], halves[1]));
}

static label_t real(enum op op, label_t a, double b) {
  return with(op, a, float_bits(b, width_of(a)));
}

static void floats(void) {
  float gain = (float)rng_below(&rng, 1000000) / 16;
  double offset = (double)rng_below(&rng, 1000000000) / 1000 - 1000;
  memcpy(secret + 8, &gain, sizeof gain);
  label_t scaled = real(OP_FADD, real(OP_FMUL, word(2), 3), 0.25);
  require(with(OP_FEQ, scaled, secret_value(scaled)));
  label_t adjusted = real(OP_FSUB, real(OP_FDIV, input(0, 64), 7), 3.5);
  require(binary(OP_FLT, constant(float_bits(offset, 64), 64), adjusted));
  require(real(OP_FLT, adjusted, offset + 1e-6));
}

static void float_system(void) {
  for (enum op op = OP_FADD; op <= OP_FSUB; op++) {
    double low = (double)rng_below(&rng, 100000) / 10;
    label_t result = binary(op, input(0, 64), input(8, 64));
    require(binary(OP_FLT, constant(float_bits(low, 64), 64), result));
    require(real(OP_FLT, result, low + 0.01));
  }
}

static void float_polynomial(void) {
  double root = (double)rng_below(&rng, 100000) / 100;
  label_t x = input(0, 64), y = binary(OP_FADD, binary(OP_FMUL, x, x), real(OP_FMUL, x, 3));
  require(binary(OP_FLT, constant(float_bits(root * root + 3 * root, 64), 64), y));
  require(real(OP_FLT, y, root * root + 3 * root + 1e-6));
  match(unary(OP_FPTOSI, real(OP_FMUL, unary(OP_SITOFP, word(2), 64), 0.37), 32));
}

static label_t decimal(unsigned offset, unsigned digits) {
  label_t value = constant(0, 64);
  for (unsigned i = offset; i < offset + digits; i++) {
    secret[i] = '0' + secret[i] % 10;
    require(with(OP_ULE, with(OP_SUB, input(i, 8), '0'), 9));
    value = plus(times(value, 10), with(OP_SUB, byte(i, 64), '0'));
  }
  return value;
}

static void decimal_fields(void) {
  label_t a = decimal(0, 9), b = unary(OP_SEXT, extract(decimal(10, 9), 0, 32), 64);
  label_t c = decimal(20, 9);
  match(with(OP_ADD, times(a, 7), 3));
  match(binary(OP_SUB, times(b, 5), a));
  match(plus(times(c, 3), b));
}

/* As strtol reads it: an optional minus sign, and as many digits as there are. */
static label_t numeral(unsigned offset) {
  enum { MOST = 10 };
  unsigned length = 2 + rng_below(&rng, MOST - 1);
  for (unsigned i = 0; i < MOST; i++)
    secret[offset + i] = i < length ? '0' + secret[offset + i] % 10 : ' ';
  if (rng_one_in(&rng, 3)) secret[offset] = '-';
  label_t values[2][MOST + 1], magnitudes[2];
  for (unsigned first = 0; first < 2; first++) {
    values[first][first] = constant(0, 64);
    for (unsigned i = first; i < MOST; i++)
      values[first][i + 1] = plus(times(values[first][i], 10),
                                  unary(OP_ZEXT, with(OP_SUB, input(offset + i, 8), '0'), 64));
    magnitudes[first] = values[first][MOST];
    for (unsigned i = MOST; i-- > first;)
      magnitudes[first] = select_node(with(OP_ULE, with(OP_SUB, input(offset + i, 8), '0'), 9),
                                      magnitudes[first], values[first][i]);
  }
  return select_node(with(OP_EQ, input(offset, 8), '-'),
                     binary(OP_SUB, constant(0, 64), magnitudes[1]), magnitudes[0]);
}

static void numbers_of_any_length(void) {
  label_t a = numeral(0), b = numeral(10), c = numeral(20);
  match(with(OP_ADD, times(a, 6), 3));
  match(binary(OP_SUB, times(b, 5), a));
  match(extract(plus(times(c, 3), b), 0, 32));
}

static void hexadecimal(void) {
  label_t value = constant(0, 32);
  for (unsigned i = 0; i < 8; i++) {
    secret[i] = "0123456789abcdef"[secret[i] % 16];
    label_t digit = with(OP_SUB, byte(i, 32), '0'), letter = with(OP_SUB, byte(i, 32), 'a');
    label_t is_digit = with(OP_ULT, digit, 10);
    require(binary(OP_OR, is_digit, with(OP_ULT, letter, 6)));
    value = plus(times(value, 16), select_node(is_digit, digit, with(OP_ADD, letter, 10)));
  }
  match(value);
}

static void substitution(void) {
  static const uint8_t table[16] = {11, 4, 14, 1, 8, 13, 2, 7, 0, 10, 5, 15, 3, 9, 12, 6};
  label_t x = word(0);
  for (int round = 0; round < 2; round++) {
    label_t out = constant(0, 32);
    for (unsigned shift = 0; shift < 32; shift += 4) {
      label_t nibble = lookup(with(OP_AND, with(OP_LSHR, x, shift), 15), table, 16, 8);
      out = binary(OP_OR, out, with(OP_SHL, unary(OP_ZEXT, nibble, 32), shift));
    }
    x = with(OP_ADD, times(out, 9), 12345);
  }
  match(x);
}

static void population(void) {
  label_t turned = binary(OP_OR, with(OP_SHL, word(0), 11), with(OP_LSHR, word(0), 21));
  require(with(OP_EQ, unary(OP_CTPOP, word(1), 32), 27));
  match(plus(times(turned, 5), times(word(1), 3)));
  match(unary(OP_CTLZ, word(2), 32));
  match(unary(OP_CTTZ, word(2), 32));
}

static void wide_product(void) {
  label_t low = input(0, 64), scaled = times(low, 1021), sum = with(OP_ADD, scaled, 12345);
  label_t high = plus(times(input(8, 64), 1021), with(OP_UMULH, low, 1021));
  high = plus(high, unary(OP_ZEXT, binary(OP_ULT, sum, scaled), 64));
  label_t apart =
      binary(OP_OR, with(OP_XOR, sum, secret_value(sum)), with(OP_XOR, high, secret_value(high)));
  require(with(OP_EQ, apart, 0));
}

static void vector_mask(void) {
  label_t mask = constant(0, 32);
  for (unsigned w = 0; w < 4; w++) {
    label_t x = word(w), lane = plus(x, with(OP_SHL, x, 3));
    for (unsigned i = 0; i < 4; i++) {
      label_t part = extract(lane, 8 * i, 8), same = with(OP_EQ, part, secret_value(part));
      mask = binary(OP_OR, mask, with(OP_SHL, unary(OP_ZEXT, same, 32), 4 * w + i));
    }
  }
  require(with(OP_EQ, mask, 0xffff));
}

static void string_order(void) {
  label_t order = constant(0, 32);
  for (unsigned i = 40; i--;) {
    label_t letter = unary(OP_ZEXT, with(OP_ADD, times(input(i, 8), 3), i), 32);
    uint64_t wanted = secret_value(letter);
    order = select_node(with(OP_NE, letter, wanted), with(OP_SUB, letter, wanted), order);
  }
  require(with(OP_EQ, order, 0));
}

static void short_hash(void) {
  label_t hash = constant(2166136261, 32);
  for (unsigned i = 0; i < 4; i++)
    hash = times(binary(OP_XOR, hash, byte(i, 32)), 16777619);
  match(hash);
}

static void text_hash(void) {
  label_t hash = constant(5381, 32);
  for (unsigned i = 0; i < 10; i++)
    hash = plus(times(hash, 33), byte(i, 32));
  match(hash);
}

static void solve_condition(size_t index, unsigned round, int max_effort) {
  for (size_t i = 0; i < index; i++)
    constrain(conditions.items[i]);
  struct query query = query_for(conditions.items[index], 1);
  for (int effort = 0; effort <= max_effort; effort++) {
    query.effort = effort;
    struct answer answer = ask(query, round);
    assert_int_not_equal(answer.status, ANSWER_UNSATISFIABLE);
    if (answer.status != ANSWER_SOLVED) continue;
    adopt(&answer);
    return;
  }
  fail_msg("condition %zu of round %u is not solved at effort %d", index, round, max_effort);
}

static void test_conditions(void **state) {
  const struct kind *kind = *state;
  for (unsigned round = 0; round < SECRETS; round++) {
    uint8_t start[SIZE];
    rng.state = round;
    for (size_t i = 0; i < SIZE; i++) {
      secret[i] = rng_next(&rng);
      start[i] = round % 2 ? rng_next(&rng) : 0;
    }
    path_begin(start, SIZE);
    conditions.count = 0;
    kind->build();
    assert_int_not_equal(conditions.count, 0);
    for (size_t i = 0; i < conditions.count; i++)
      solve_condition(i, round, kind->effort);
  }
  VEC_FREE(&conditions);
}

#define KIND(build, effort)                                                                        \
  {                                                                                                \
    #build, test_conditions, NULL, NULL, &(struct kind) { build, effort }                          \
  }

int main(void) {
  const struct CMUnitTest tests[] = {
      KIND(stored_checksum, 0),
      KIND(constant_checksum, 0),
      KIND(sum_of_bytes, 0),
      KIND(linear_system, 1),
      KIND(cycle_of_equations, 0),
      KIND(sum_and_difference, 0),
      KIND(mixed_bits, 0),
      KIND(shift_register, 0),
      KIND(polynomial, 1),
      KIND(quotient_and_remainder, 1),
      KIND(two_remainders, 0),
      KIND(modular_product, 0),
      KIND(two_factors, 3),
      KIND(cipher_rounds, 1),
      KIND(floats, 0),
      KIND(float_system, 3),
      KIND(float_polynomial, 1),
      KIND(decimal_fields, 0),
      KIND(hexadecimal, 0),
      KIND(numbers_of_any_length, 1),
      KIND(substitution, 1),
      KIND(population, 0),
      KIND(wide_product, 0),
      KIND(vector_mask, 0),
      KIND(string_order, 2),
      KIND(short_hash, 3),
      KIND(text_hash, 0),
  };
  return cmocka_run_group_tests(tests, NULL, path_end);
}
