#include "engine/triage/calls/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

struct number_type number_type_of(const struct slot *slot,
                                  const struct sequence_argument *argument) {
  struct number_type type = {slot->size, slot->flags & SLOT_SIGNED, slot->flags & SLOT_FLOATING,
                             slot->kind != SLOT_NUMBER};
  if (slot->kind == SLOT_CALLBACK) {
    if (!type.size) type = (struct number_type){.size = sizeof(int), .is_signed = true};
    type.is_array = argument->data.size > type.size; /* with no data, a stub returns 0 */
  }
  bool has_some = slot->kind == SLOT_NUMBER || (slot->kind == SLOT_CALLBACK && type.size > 1) ||
                  (slot->kind == SLOT_ARRAY && type.size > 1 && argument->data.size >= type.size);
  if (!has_some || argument->form != ARGUMENT_DATA) return (struct number_type){0};
  /* An array of structs is taken for one of ints. */
  if (type.size > sizeof(uint64_t)) return (struct number_type){sizeof(int), true, false, true};
  return type;
}

number_t number_largest(struct number_type type) {
  if (type.is_floating) return type.size == sizeof(float) ? FLT_MAX : DBL_MAX;
  return ldexpl(1, 8 * (int)type.size - type.is_signed) - 1;
}

number_t number_smallest(struct number_type type) {
  if (type.is_floating) return -number_largest(type);
  return type.is_signed ? -number_largest(type) - 1 : 0;
}

union word {
  uint64_t bits;
  float single;
  double real;
};

static size_t count_in(struct number_type type, const struct bytes *data) {
  return type.is_array ? data->size / type.size : 1;
}

static number_t number_at(struct number_type type, const struct bytes *data, size_t index) {
  union word word = {0};
  size_t at = index * type.size;
  memcpy(&word, bytes_text(data) + at, MIN(type.size, data->size - at));
  if (type.is_floating) return type.size == sizeof(float) ? word.single : word.real;
  number_t value = word.bits;
  return value > number_largest(type) ? value - ldexpl(1, 8 * (int)type.size) : value;
}

static void append(struct number_type type, struct bytes *data, number_t value) {
  value = fmaxl(number_smallest(type), fminl(value, number_largest(type)));
  union word word = {0};
  if (!type.is_floating)
    word.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
  else if (type.size == sizeof(float))
    word.single = (float)value;
  else
    word.real = (double)value;
  bytes_append(data, &word, type.size);
}

number_t number_furthest(struct number_type type, const struct bytes *data) {
  number_t furthest = 0;
  for (size_t i = 0; i < count_in(type, data); i++) {
    number_t value = number_at(type, data, i);
    if (isnan(value)) return INFINITY;
    if (fabsl(value) > fabsl(furthest)) furthest = value;
  }
  return furthest;
}

struct bytes number_fill(struct number_type type, const struct bytes *data, number_t value) {
  struct bytes filled = {0};
  for (size_t i = 0; i < count_in(type, data); i++)
    append(type, &filled, value);
  return filled;
}

struct bytes number_clamp(struct number_type type, const struct bytes *data, number_t bound) {
  struct bytes clamped = {0};
  for (size_t i = 0; i < count_in(type, data); i++)
    append(type, &clamped, fmaxl(-bound, fminl(number_at(type, data, i), bound)));
  return clamped;
}
