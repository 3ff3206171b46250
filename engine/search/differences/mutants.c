#include "engine/search/differences/mutants.h"

#include "engine/search/sequences/mutate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

static void add_token(tokens_t *tokens, const void *bytes, size_t size) {
  struct token token = {.size = MIN(size, TOKEN_MAX_BYTES)};
  memcpy(token.bytes, bytes, token.size);
  VEC_PUSH(tokens, token);
}

tokens_t tokens_of_literals(const struct changed_literals *literals) {
  tokens_t tokens = {0};
  char text[32];
  VEC_EACH (literal, &literals->texts)
    add_token(&tokens, literal->data, literal->size);
  VEC_EACH (real, &literals->reals)
    add_token(&tokens, text, snprintf(text, sizeof text, "%.15g", *real));
  VEC_EACH (integer, &literals->integers)
    for (uint64_t step = 0, near = *integer - 1; step < 3; step++, near++) {
      add_token(&tokens, text, snprintf(text, sizeof text, "%" PRId64, (int64_t)near));
      add_token(&tokens, &near, near <= UINT8_MAX ? 1 : near <= UINT16_MAX ? 2 : 4);
      if (near > UINT8_MAX)
        add_token(&tokens, text, snprintf(text, sizeof text, "%04" PRIx64, near));
    }
  return tokens;
}

static uint64_t near_integer(const struct mutant_maker *maker) {
  const struct changed_literals *literals = maker->literals;
  uint64_t integer = literals->integers.count
                         ? literals->integers.items[rng_below(maker->rng, literals->integers.count)]
                         : 0;
  return (rng_one_in(maker->rng, 8) ? -integer : integer) + rng_below(maker->rng, 3) - 1;
}

static void set_number(const struct mutant_maker *maker, struct bytes *data, size_t size,
                       bool is_floating) {
  const struct changed_literals *literals = maker->literals;
  uint64_t integer = near_integer(maker);
  double wide = literals->reals.count && rng_one_in(maker->rng, 2)
                    ? literals->reals.items[rng_below(maker->rng, literals->reals.count)]
                    : (double)(int64_t)integer;
  float narrow = fabs(wide) < 1e38 ? (float)wide : INFINITY;
  const void *bits = !is_floating            ? (void *)&integer
                     : size == sizeof narrow ? (void *)&narrow
                                             : &wide;
  data->size = 0;
  bytes_append(data, bits, MIN(size, sizeof integer));
}

/* A changed number is often a limit on a length or on a depth. */
static void set_length(const struct mutant_maker *maker, struct bytes *data, size_t most) {
  size_t old_size = data->size, wanted = near_integer(maker), size = MIN(wanted, most);
  uint8_t filler = old_size ? data->data[rng_one_in(maker->rng, 2) ? 0 : old_size - 1] : 'a';
  bytes_resize(data, size);
  if (size > old_size) memset(data->data + old_size, filler, size - old_size);
}

static void put_literal(const struct mutant_maker *maker, sequence_t *sequence) {
  size_t count = sequence->count;
  struct step *step =
      &sequence->items[count - 1 -
                       rng_below(maker->rng, rng_one_in(maker->rng, 2) ? count : MIN(count, 3))];
  if (!step->function->slots.count) return;
  size_t index = rng_below(maker->rng, step->function->slots.count);
  const struct slot *slot = &step->function->slots.items[index].slot;
  struct bytes *data = &step->arguments[index].data;
  const struct changed_literals *literals = maker->literals;
  if (slot->kind == SLOT_NUMBER || slot->kind == SLOT_BUFFER) {
    set_number(maker, data, slot->kind == SLOT_BUFFER ? sizeof(uint16_t) : slot->size,
               slot->flags & SLOT_FLOATING);
  } else if (slot->kind == SLOT_TEXT && literals->texts.count && rng_one_in(maker->rng, 2)) {
    const struct bytes *text = &literals->texts.items[rng_below(maker->rng, literals->texts.count)];
    data->size = 0;
    bytes_append(data, text->data, MIN(text->size, SEQUENCE_MAX_TEXT));
  } else if (slot->kind == SLOT_TEXT || slot->kind == SLOT_ARRAY) {
    set_length(maker, data, SEQUENCE_MAX_TEXT);
  }
}

static void change_sequence(const struct mutant_maker *maker, const struct bytes *parent,
                            struct bytes *child) {
  sequence_t sequence = {0};
  if (!sequence_decode(maker->input->invocation->api, parent, &sequence)) sequence_free(&sequence);
  if (sequence.count && rng_one_in(maker->rng, COMPARE_LITERAL_ONE_IN)) {
    put_literal(maker, &sequence);
    sequence_encode(&sequence, child);
  } else {
    sequence_mutate(&maker->sequences, &sequence, child);
  }
  sequence_free(&sequence);
}

bool mutant_make(const struct mutant_maker *maker, const struct bytes *parent,
                 struct bytes *child) {
  const struct input *input = maker->input;
  if (input->kind->is_sequence) {
    change_sequence(maker, parent, child);
    return child->size <= SEQUENCE_MAX_BYTES / 2;
  }
  if (rng_one_in(maker->rng, input->kind->is_number ? 2 : 4 * COMPARE_LITERAL_ONE_IN)) {
    child->size = 0;
    bytes_append(child, bytes_text(parent), parent->size);
    if (input->kind->is_number)
      set_number(maker, child, parent->size,
                 maker->literals->reals.count && rng_one_in(maker->rng, 2));
    else
      set_length(maker, child, input_max_size(input));
  } else {
    mutator_make(&(struct mutator){.rng = maker->rng,
                                   .fields = &(fields_t){0},
                                   .tokens = maker->tokens,
                                   .donors = maker->donors,
                                   .token_count = maker->token_count,
                                   .donor_count = maker->donor_count,
                                   .min_size = input_min_size(input),
                                   .max_size = input_max_size(input),
                                   .element_size = input->format.element_size},
                 parent, child);
  }
  return input_fit(input, child);
}

void mutant_observe(const struct mutant_maker *maker, const struct bytes *program,
                    struct bytes *observed) {
  sequence_t sequence = {0};
  observed->size = 0;
  if (maker->observers && sequence_decode(maker->input->invocation->api, program, &sequence)) {
    while (sequence.count && step_releases(&sequence.items[sequence.count - 1]) &&
           !rng_one_in(maker->rng, 8))
      sequence_remove(&sequence, sequence.count - 1);
    observers_append(maker->observers, &maker->sequences, &sequence);
    sequence_encode(&sequence, observed);
  }
  if (!observed->size || observed->size > SEQUENCE_MAX_BYTES) {
    observed->size = 0;
    bytes_append(observed, bytes_text(program), program->size);
  }
  sequence_free(&sequence);
}
