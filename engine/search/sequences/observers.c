#include "engine/search/sequences/observers.h"

#include "engine/api/names.h"

static const char printer_words[] = "print dump dumps serialize serialise format str tostring";
static const char accessor_words[] = "get is has size length count type value name";

bool function_prints(const struct api_function *function) {
  return name_has(function->name, printer_words);
}

bool function_observes(const struct api_function *function, size_t slot) {
  for (size_t i = 0; i < function->slots.count; i++) {
    const struct api_slot *other = &function->slots.items[i];
    uint8_t kind = other->slot.kind;
    if (i != slot && !other->is_optional && kind != SLOT_NUMBER && kind != SLOT_CHOICE &&
        kind != SLOT_OUT)
      return false;
  }
  uint16_t flags = function->slots.items[slot].slot.flags;
  return !function->is_helper && !(function->result_flags & RESULT_IS_NEW) &&
         !(flags & (SLOT_RELEASES | SLOT_DELETES | SLOT_MOVES)) &&
         (flags & SLOT_CONST || function_prints(function) ||
          name_has(function->name, accessor_words));
}

struct observers observers_list(const struct vocabulary *vocabulary) {
  size_t types = vocabulary->api->types.count;
  struct observers observers = {vocabulary, xcalloc(types, sizeof(uses_t)),
                                xcalloc(types, sizeof(uses_t))};
  for (size_t type = 0; type < types; type++)
    VEC_EACH (use, &vocabulary->takers[type]) {
      const struct api_function *function = vocabulary->callables.items[use->callable].function;
      uses_t *lists = function_prints(function) ? observers.printers : observers.accessors;
      if (function_observes(function, use->position)) VEC_PUSH(&lists[type], *use);
    }
  return observers;
}

void observers_free(struct observers *observers) {
  for (size_t type = 0; type < observers->vocabulary->api->types.count; type++) {
    VEC_FREE(&observers->printers[type]);
    VEC_FREE(&observers->accessors[type]);
  }
  free(observers->printers);
  free(observers->accessors);
}

struct observed {
  struct sequence_argument objects[OBSERVED_OBJECTS];
  uint16_t types[OBSERVED_OBJECTS];
  size_t count;
};

static void note_object(struct observed *observed, const sequence_t *sequence, size_t step,
                        unsigned output) {
  const struct api_function *maker = step < sequence->count ? sequence->items[step].function : NULL;
  uint16_t type = maker && output <= maker->slots.count ? api_output_type(maker, output) : NO_TYPE;
  for (size_t i = 0; i < observed->count; i++)
    if (observed->objects[i].step == step && observed->objects[i].output == output) return;
  if (type == NO_TYPE || observed->count == OBSERVED_OBJECTS) return;
  observed->types[observed->count] = type;
  observed->objects[observed->count++] =
      (struct sequence_argument){ARGUMENT_OBJECT, step, output, {0}};
}

static void note_objects_of(struct observed *observed, const sequence_t *sequence, size_t at) {
  const struct step *step = &sequence->items[at];
  note_object(observed, sequence, at, 0);
  for (size_t i = 0; !step_releases(step) && i < step->function->slots.count; i++) {
    const struct sequence_argument *argument = &step->arguments[i];
    if (argument->form == ARGUMENT_OBJECT)
      note_object(observed, sequence, argument->step, argument->output);
    if (argument->form == ARGUMENT_DATA) note_object(observed, sequence, at, i + 1);
  }
}

static void add_call(const struct sequence_mutator *mutator, sequence_t *sequence, struct use use,
                     struct sequence_argument object) {
  if (sequence->count == SEQUENCE_MAX_STEPS) return;
  struct step step = step_create(mutator->vocabulary->callables.items[use.callable].function);
  for (size_t i = 0; i < step.function->slots.count; i++) {
    const struct api_slot *slot = &step.function->slots.items[i];
    if (i == use.position)
      step.arguments[i] = object;
    else if (slot->is_optional)
      step.arguments[i].form = ARGUMENT_NULL;
    else if (slot->slot.kind == SLOT_CHOICE ||
             (slot->slot.kind == SLOT_NUMBER && rng_one_in(mutator->rng, 2)))
      value_make(mutator, sequence, &step, i);
  }
  VEC_PUSH(sequence, step);
}

static void add_some(const struct sequence_mutator *mutator, sequence_t *sequence,
                     const uses_t *uses, size_t most, struct sequence_argument object) {
  for (size_t i = 0; i < uses->count && i < most; i++)
    add_call(mutator, sequence,
             uses->items[uses->count > most ? rng_below(mutator->rng, uses->count) : i], object);
}

/* Printers say most. They come first, since an accessor may assert what it is given. */
void observers_append(const struct observers *observers, const struct sequence_mutator *mutator,
                      sequence_t *sequence) {
  struct observed observed = {0};
  if (sequence->count) note_objects_of(&observed, sequence, 0);
  for (size_t at = sequence->count; at-- > 0 && observed.count < OBSERVED_OBJECTS;)
    note_objects_of(&observed, sequence, at);
  for (size_t i = 0; i < observed.count; i++)
    add_some(mutator, sequence, &observers->printers[observed.types[i]], PRINTERS_PER_OBJECT,
             observed.objects[i]);
  for (size_t i = 0; i < observed.count; i++)
    add_some(mutator, sequence, &observers->accessors[observed.types[i]], ACCESSORS_PER_OBJECT,
             observed.objects[i]);
}
