#include "engine/search/sequences/patterns.h"

#include "engine/api/names.h"

static const char adding_words[] = "add append push insert put prepend enqueue emplace attach link";

const struct sequence_argument *step_first_object(const struct step *step) {
  for (size_t i = 0; i < step->function->slots.count; i++)
    if (step_passes_object(step, i)) return &step->arguments[i];
  return NULL;
}

/* The index of its first text, or SIZE_MAX. */
static size_t key_slot(const struct step *step) {
  for (size_t i = 0; i < step->function->slots.count; i++)
    if (step->function->slots.items[i].slot.kind == SLOT_TEXT &&
        step->arguments[i].form == ARGUMENT_DATA)
      return i;
  return SIZE_MAX;
}

bool step_adds(const struct step *step) {
  const struct api_function *function = step->function;
  const struct sequence_argument *object = step_first_object(step);
  if (!object || function->slots.items[object - step->arguments].slot.flags & SLOT_CONST)
    return false;
  bool has_key_and_value = key_slot(step) != SIZE_MAX && function->slots.count > 2;
  return name_has(function->name, adding_words) ||
         (has_key_and_value && name_has(function->name, "set"));
}

/* For each step of the original, the index plus 1 of its copy, or 0. */
struct copies {
  size_t of[SEQUENCE_MAX_STEPS];
};

/* Appends the step, after those that make its objects and have no copy yet. */
static struct step *copy_with_makers(const sequence_t *from, size_t index, struct copies *copies,
                                     sequence_t *to) {
  struct step step = step_copy(&from->items[index]);
  for (size_t i = 0; i < step.function->slots.count; i++) {
    struct sequence_argument *argument = &step.arguments[i];
    if (argument->form != ARGUMENT_OBJECT) continue;
    if (!copies->of[argument->step]) copy_with_makers(from, argument->step, copies, to);
    argument->step = copies->of[argument->step] - 1;
  }
  VEC_PUSH(to, step);
  copies->of[index] = to->count;
  return &to->items[to->count - 1];
}

static void cut_to(sequence_t *sequence, size_t count) {
  while (sequence->count > count)
    step_free(&sequence->items[--sequence->count]);
}

/* A map grows only by new keys. The taker gets the latest, if it had the adder's. */
static void number_key(struct step *step, const struct step *adder, unsigned number) {
  size_t own = key_slot(step), key = key_slot(adder);
  if (own != SIZE_MAX && key != SIZE_MAX &&
      bytes_equal(&step->arguments[own].data, &adder->arguments[key].data))
    bytes_printf(&step->arguments[own].data, "%u", number);
}

sequence_t pattern_staircase(const sequence_t *from, struct staircase staircase) {
  const struct step *adder = &from->items[staircase.adder];
  sequence_t to = {0};
  struct copies shared = {0}, own;
  copy_with_makers(from, step_first_object(adder)->step, &shared, &to);
  for (unsigned added = 0; to.count < SEQUENCE_MAX_STEPS;) {
    for (unsigned i = 0; i < staircase.rise; i++) {
      own = shared;
      number_key(copy_with_makers(from, staircase.adder, &own, &to), adder, ++added);
    }
    own = shared;
    struct step *taker = copy_with_makers(from, staircase.taker, &own, &to);
    number_key(taker, adder, added);
    for (size_t i = 0; staircase.zeroes_numbers && i < taker->function->slots.count; i++)
      if (taker->function->slots.items[i].slot.kind == SLOT_NUMBER)
        bytes_resize(&taker->arguments[i].data, 0);
  }
  cut_to(&to, SEQUENCE_MAX_STEPS);
  return to;
}

sequence_t pattern_cycle(const sequence_t *from, size_t adder) {
  const struct step *step = &from->items[adder];
  const struct api_slot *slots = step->function->slots.items;
  const struct sequence_argument *object = step_first_object(step);
  size_t holder = object - step->arguments, held = holder + 1, count = step->function->slots.count;
  while (held < count &&
         !(step_passes_object(step, held) && slots[held].slot.type == slots[holder].slot.type))
    held++;
  sequence_t to = {0};
  if (held == count) return to;
  struct copies copies[2] = {0};
  for (int i = 0; i < 2; i++)
    copy_with_makers(from, object->step, &copies[i], &to);
  for (int i = 0; i < 2; i++) {
    struct sequence_argument *other =
        &copy_with_makers(from, adder, &copies[i], &to)->arguments[held];
    other->step = copies[!i].of[object->step] - 1;
    other->output = object->output;
  }
  if (to.count >= SEQUENCE_MAX_STEPS) cut_to(&to, 0);
  return to;
}
