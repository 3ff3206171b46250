#include "engine/export/mutants/observed.h"

#include "engine/api/names.h"
#include "engine/api/releases.h"
#include "engine/search/sequences/observers.h"

/* One that gives an object shows nothing, and might change what is to be released. */
static bool shows_object(const struct api *api, const struct api_function *function, uint16_t type,
                         bool is_printer) {
  const struct api_slot *first = function->slots.items;
  return !function->uncallable && function->slots.count && first->slot.kind == SLOT_OBJECT &&
         api_converts(api, type, first->slot.type) && (is_printer || function->slots.count == 1) &&
         function_prints(function) == is_printer && function_observes(function, 0) &&
         (is_printer ? function->result_flags & RESULT_IS_TEXT || !function->result_parts.count
                     : function->result_parts.count);
}

static void add_calls(const struct api *api, sequence_t *sequence, struct sequence_argument object,
                      bool of_printers) {
  uint16_t type = api_output_type(sequence->items[object.step].function, object.output);
  size_t left = of_printers ? MUTANTS_PRINTERS : MUTANTS_ACCESSORS;
  VEC_EACH (function, &api->functions) {
    if (type == NO_TYPE || !left || sequence->count == SEQUENCE_MAX_STEPS) return;
    if (!shows_object(api, function, type, of_printers)) continue;
    struct step step = step_create(function);
    step.arguments[0] = object;
    for (size_t i = 1; i < function->slots.count; i++)
      if (function->slots.items[i].is_optional) step.arguments[i].form = ARGUMENT_NULL;
    VEC_PUSH(sequence, step);
    left--;
  }
}

static void add_observers(const struct api *api, sequence_t *sequence, bool of_printers,
                          size_t last) {
  add_calls(api, sequence, (struct sequence_argument){ARGUMENT_OBJECT, .step = last}, of_printers);
  for (size_t i = 0; i < sequence->items[last].function->slots.count; i++) {
    const struct step *step = &sequence->items[last];
    struct sequence_argument given = step->arguments[i];
    uint16_t flags = step->function->slots.items[i].slot.flags;
    if (given.form == ARGUMENT_DATA)
      given = (struct sequence_argument){ARGUMENT_OBJECT, last, .output = i + 1};
    else if (!step_passes_object(step, i) || flags & SLOT_CONST || given.step >= last ||
             given.output > sequence->items[given.step].function->slots.count)
      continue;
    add_calls(api, sequence, given, of_printers);
  }
}

/* Printers come first, since an accessor may assert what it is given. */
void sequence_add_checks(const struct api *api, struct bytes *bytes) {
  sequence_t sequence = {0};
  if (sequence_decode(api, bytes, &sequence) && sequence.count &&
      !step_releases(&sequence.items[sequence.count - 1])) {
    size_t last = sequence.count - 1;
    add_observers(api, &sequence, true, last);
    add_observers(api, &sequence, false, last);
    sequence_encode(&sequence, bytes);
  }
  sequence_free(&sequence);
  sequence_add_releases(api, bytes);
}
