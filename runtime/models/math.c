/* Models of the functions of math.h that a few exact operations can express, for most arguments.
 * Where rounding makes the two differ, the label is dropped and a loss is counted. */
#include "runtime/models/model.h"
#include "runtime/trace/floats.h"
#include "support/tuning.h"

#include <float.h>

static struct term real_argument(struct passed_labels call, unsigned slot, double number) {
  return argument(call, slot, bits_of_double(number), 64);
}

static struct term apply(unsigned code, struct term a) {
  return operate_on_floats((struct operation){code, 64, 64, 0}, a, a, a);
}

static uint64_t give_if_exact(uint64_t result, struct term term) {
  if (term.label && term.bits != result) record_loss(LOSS_CALL);
  return give(result, term_matching(term.label, result, 64));
}

static double give_real(double result, struct term term) {
  give_if_exact(bits_of_double(result), term);
  return result;
}

MODEL(double, fmod, double x, double y) {
  struct passed_labels call = take_call();
  struct term a = real_argument(call, 0, x), b = real_argument(call, 1, y);
  double result = REAL(fmod)(x, y);
  if (!a.label && !b.label) return result;
  struct term whole = apply(DO_TRUNC, term_binary(OP_FDIV, a, b));
  return give_real(result, term_binary(OP_FSUB, a, term_binary(OP_FMUL, whole, b)));
}

MODEL(double, modf, double x, double *whole_part) {
  struct term a = real_argument(take_call(), 0, x);
  double result = REAL(modf)(x, whole_part);
  clear_labels(whole_part, sizeof *whole_part);
  if (!a.label) return result;
  struct term whole = apply(DO_TRUNC, a);
  explain_at(whole_part, whole);
  return give_real(result, term_binary(OP_FSUB, a, whole));
}

#define MODEL_SCALE(name)                                                                          \
  MODEL(double, name, double x, int exponent) {                                                    \
    struct passed_labels call = take_call();                                                       \
    struct term a = real_argument(call, 0, x);                                                     \
    record_value(argument(call, 1, exponent, 32));                                                 \
    double result = REAL(name)(x, exponent);                                                       \
    if (!a.label || exponent < DBL_MIN_EXP || exponent >= DBL_MAX_EXP) return result;              \
    return give_real(result, term_with(OP_FMUL, a, bits_of_double(REAL(name)(1, exponent))));      \
  }

MODEL_SCALE(ldexp)
MODEL_SCALE(scalbn)

MODEL(double, pow, double x, double y) {
  struct passed_labels call = take_call();
  struct term base = real_argument(call, 0, x), exponent = real_argument(call, 1, y), power = base;
  double result = REAL(pow)(x, y);
  if (!base.label && !exponent.label) return result;
  if (exponent.label || !(y >= 1 && y <= TRACER_POW_EXPONENT) || y != (int)y) {
    record_loss(LOSS_CALL);
    return result;
  }
  for (int i = 1; i < (int)y; i++)
    power = term_binary(OP_FMUL, power, base);
  return give_real(result, power);
}

#define MODEL_ROUND(name)                                                                          \
  MODEL(long, name, double x) {                                                                    \
    struct term a = real_argument(take_call(), 0, x);                                              \
    long result = REAL(name)(x);                                                                   \
    return a.label ? (long)give_if_exact(result, apply(OP_FPTOSI, apply(DO_ROUND, a))) : result;   \
  }

MODEL_ROUND(lround)
MODEL_ROUND(llround)
