#include "engine/search/sequences/values.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* One argument in the making. */
struct making {
  const struct sequence_mutator *mutator;
  const sequence_t *sequence;
  const struct callable *callable;
  const struct slot *slot;
  struct bytes *data;
};

static size_t below(const struct making *making, size_t limit) {
  return rng_below(making->mutator->rng, limit);
}

static bool holds_text(const struct slot *slot) {
  switch (slot->kind) {
  case SLOT_TEXT:
  case SLOT_TEXTS:
  case SLOT_ARRAY:
  case SLOT_UNSIZED:
  case SLOT_STREAM:
  case SLOT_DESCRIPTOR:
  case SLOT_PATH:
  case SLOT_CALLBACK:
    return true;
  default:
    return false;
  }
}

bool slot_has_data(const struct slot *slot) {
  return holds_text(slot) || slot->kind == SLOT_NUMBER || slot->kind == SLOT_CHOICE ||
         slot->kind == SLOT_BUFFER;
}

static void set_number(const struct making *making, uint64_t number, size_t size) {
  making->data->size = 0;
  bytes_append(making->data, &number, MIN(size, sizeof number));
}

static uint64_t number_in(const struct bytes *data) {
  uint64_t number = 0;
  memcpy(&number, bytes_text(data), MIN(data->size, sizeof number));
  return number;
}

/* Macros that are defined together belong together, so several near ones may be a set of flags. */
static uint64_t some_constants(const struct making *making) {
  const struct api *api = making->mutator->vocabulary->api;
  size_t count = api->constants.count, first = below(making, count);
  uint64_t number = count ? api->constants.items[first].value : 0;
  while (count && below(making, 2))
    number |= api->constants.items[first + below(making, MIN(count - first, 8))].value;
  return number;
}

static uint64_t some_integer(const struct making *making, size_t size) {
  const first_values_t *numbers = &making->callable->numbers;
  uint64_t top = UINT64_C(1) << (8 * MIN(MAX(size, 1), 8) - 1);
  switch (below(making, 16)) {
  case 0:
    return (uint64_t[]){-1, -1, -2, top - 1, top}[below(making, 5)];
  case 1:
    return (UINT64_C(1) << below(making, 1 + below(making, 8 * size)) % 64) - below(making, 2);
  case 2:
    return below(making, 256);
  case 8: /* flags, and fields packed among them */
    return below(making, UINT64_C(1) << 16);
  case 3:
  case 4:
  case 5:
    return some_constants(making);
  case 6:
  case 7:
    return numbers->count ? number_in(numbers->items[below(making, numbers->count)]) : 1;
  default:
    return below(making, 1 + below(making, 6));
  }
}

static uint64_t some_floating(const struct making *making, size_t size) {
  static const double usual[] = {0,     -0.0,   1,       -1,      0.5,      1.5,       0.1, 1e-7,
                                 1e100, -1e100, DBL_MAX, DBL_MIN, INFINITY, -INFINITY, NAN};
  double real = below(making, 2) ? usual[below(making, COUNT_OF(usual))]
                                 : (double)(int64_t)some_integer(making, 8) /
                                       (double)(1 + below(making, 1 + below(making, 8)));
  if (!below(making, 3)) /* a few digits or many, at any scale */
    real = (double)(rng_next(making->mutator->rng) >> below(making, 64)) *
           pow(10, below(making, 2) ? (double)below(making, 640) - 340
                                    : (double)below(making, 32) - 24);
  float narrow = fabs(real) > FLT_MAX && isfinite(real) ? FLT_MAX : (float)real;
  uint64_t bits = 0;
  memcpy(&bits, size == sizeof narrow ? (void *)&narrow : &real, MIN(size, sizeof real));
  return bits;
}

static uint64_t some_number(const struct making *making) {
  const struct slot *slot = making->slot;
  return slot->flags & SLOT_FLOATING ? some_floating(making, slot->size)
                                     : some_integer(making, slot->size);
}

/* The data of some text argument of a sequence, if a few tries come upon one. */
static const struct bytes *some_text_of(const struct making *making, const sequence_t *sequence) {
  for (int tries = 0; sequence->count && tries < 8; tries++) {
    const struct step *step = &sequence->items[below(making, sequence->count)];
    size_t count = step->function->slots.count, index = below(making, count);
    const struct bytes *data = count ? &step->arguments[index].data : NULL;
    if (data && data != making->data && data->size &&
        holds_text(&step->function->slots.items[index].slot))
      return data;
  }
  return NULL;
}

/* Of two first values the shorter, mostly: a long one makes every later run slow. */
static const struct bytes *some_first_value(const struct making *making,
                                            const first_values_t *values) {
  if (!values->count) return NULL;
  const struct bytes *one = values->items[below(making, values->count)],
                     *other = values->items[below(making, values->count)];
  return one->size <= other->size || !below(making, 4) ? one : other;
}

/* Null stands for a short word. */
static const struct bytes *some_text(const struct making *making) {
  const struct sequence_mutator *mutator = making->mutator;
  size_t how = below(making, 8);
  if (how < 3 && making->callable->texts.count)
    return some_first_value(making, &making->callable->texts);
  if (how < 2 || how == 3) return some_first_value(making, &mutator->vocabulary->texts);
  if (how == 4 && mutator->donor_count)
    return some_text_of(making, &mutator->donors[below(making, mutator->donor_count)]);
  return how < 7 ? some_text_of(making, making->sequence) : NULL;
}

static void append_text(const struct making *making) {
  static const char *const words[] = {"a", "a", "b", "A", "0", "1", "", "key", "a.b", "/a"};
  const struct bytes *text = some_text(making);
  const char *word = words[below(making, COUNT_OF(words))];
  if (text)
    bytes_append(making->data, bytes_text(text), MIN(text->size, SEQUENCE_MAX_TEXT));
  else
    bytes_append(making->data, word, strlen(word));
}

static void make(const struct making *making) {
  const struct slot *slot = making->slot;
  struct bytes *data = making->data;
  bytes_resize(data, 0);
  if (slot->kind == SLOT_NUMBER) {
    bool stays_zero = slot->flags & SLOT_UNUSUAL && below(making, 2);
    set_number(making, stays_zero ? 0 : some_number(making), slot->size);
  } else if (slot->kind == SLOT_CHOICE) {
    set_number(making, slot->value_count ? slot->values[below(making, slot->value_count)] : 0,
               slot->size);
  } else if (slot->kind == SLOT_BUFFER) {
    set_number(making, below(making, UINT64_C(2) << below(making, 13)), sizeof(uint16_t));
  } else if (slot->kind == SLOT_ARRAY && slot->size > 1) {
    for (size_t count = below(making, 5); count > 0; count--)
      bytes_append(data, &(uint64_t){some_number(making)}, MIN(slot->size, sizeof(uint64_t)));
  } else if (slot->kind == SLOT_CALLBACK && below(making, 2)) {
    for (size_t count = below(making, 4); count > 0; count--)
      bytes_append(data, &(uint64_t){some_integer(making, 4)}, 4);
  } else {
    if (slot->kind == SLOT_STREAM || slot->kind == SLOT_DESCRIPTOR)
      bytes_append(data, &(uint8_t){below(making, 2)}, 1);
    append_text(making);
    while (slot->kind == SLOT_TEXTS && below(making, 2)) {
      bytes_append(data, "", 1);
      append_text(making);
    }
  }
}

static struct making making_of(const struct sequence_mutator *mutator, const sequence_t *sequence,
                               struct step *step, size_t index) {
  step->arguments[index].form = ARGUMENT_DATA;
  return (struct making){mutator, sequence,
                         vocabulary_callable(mutator->vocabulary, step->function),
                         &step->function->slots.items[index].slot, &step->arguments[index].data};
}

void value_make(const struct sequence_mutator *mutator, const sequence_t *sequence,
                struct step *step, size_t index) {
  struct making making = making_of(mutator, sequence, step, index);
  make(&making);
}

static void mutate_text(const struct making *making) {
  const struct sequence_mutator *from = making->mutator;
  const struct bytes *donor = some_text(making);
  struct mutator mutator = {.rng = from->rng,
                            .fields = &(fields_t){0},
                            .tokens = from->tokens,
                            .donors = &donor,
                            .token_count = from->token_count,
                            .words = from->words,
                            .donor_count = donor != NULL,
                            .max_size = SEQUENCE_MAX_TEXT,
                            .element_size = 1};
  struct bytes child = {0};
  bytes_append(making->data, "", 0);
  mutator_make(&mutator, making->data, &child);
  bytes_free(making->data);
  *making->data = child;
}

void value_change(const struct sequence_mutator *mutator, const sequence_t *sequence,
                  struct step *step, size_t index) {
  struct making making = making_of(mutator, sequence, step, index);
  const struct slot *slot = making.slot;
  uint64_t number = number_in(making.data);
  bool is_integer =
      slot->kind == SLOT_BUFFER || (slot->kind == SLOT_NUMBER && !(slot->flags & SLOT_FLOATING));
  if (holds_text(slot) && below(&making, 4))
    mutate_text(&making);
  else if (is_integer && below(&making, 2))
    set_number(&making,
               below(&making, 2) ? number + below(&making, 5) - 2
                                 : number ^ (UINT64_C(1) << below(&making, 18)),
               slot->kind == SLOT_BUFFER ? sizeof(uint16_t) : slot->size);
  else
    make(&making);
}

void values_pad(sequence_t *sequence) {
  static const char padding[] = "aaaaaaaaaaaa";
  VEC_EACH (step, sequence)
    for (size_t i = 0; i < step->function->slots.count; i++)
      if (step->arguments[i].form == ARGUMENT_DATA &&
          holds_text(&step->function->slots.items[i].slot))
        bytes_append(&step->arguments[i].data, padding, strlen(padding));
}
