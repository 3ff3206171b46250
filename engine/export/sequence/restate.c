#include "engine/export/sequence/restate.h"

#include "engine/api/names.h"
#include "engine/export/mutants/oracle.h"
#include "engine/search/sequences/observers.h"

#include <string.h>

static bool is_printer_of(const struct api *api, const struct api_function *function,
                          uint16_t type) {
  const struct slot *first = function->slots.count ? &function->slots.items->slot : NULL;
  return first && first->kind == SLOT_OBJECT && api_converts(api, type, first->type) &&
         function->result_flags & RESULT_IS_TEXT && function_prints(function) &&
         function_observes(function, 0);
}

static bool is_parser_of(const struct api *api, const struct api_function *function,
                         uint16_t type) {
  (void)api;
  if (function->result_type != type || !function->slots.count ||
      function->slots.items->slot.kind != SLOT_TEXT ||
      !name_has(function->name, "parse loads deserialize"))
    return false;
  for (size_t i = 1; i < function->slots.count; i++) {
    const struct slot *slot = &function->slots.items[i].slot;
    if (slot->kind > SLOT_CHOICE && !(slot->flags & SLOT_MAY_BE_FRESH)) return false;
  }
  return true;
}

/* Of those that suit, one that gives compact text, or else takes least. Null if none does. */
static const struct api_function *
find_plainest(const struct api *api, uint16_t type,
              bool (*suits)(const struct api *, const struct api_function *, uint16_t)) {
  const struct api_function *best = NULL;
  size_t least = SIZE_MAX;
  VEC_EACH (function, &api->functions) {
    size_t bother = name_has(function->name, "unformatted compact") ? 0 : function->slots.count;
    if (!function->uncallable && bother < least && suits(api, function, type))
      best = function, least = bother;
  }
  return best;
}

const struct api_function *plainest_parser(const struct api *api, uint16_t type) {
  return find_plainest(api, type, is_parser_of);
}

const struct api_function *plainest_printer(const struct api *api, uint16_t type) {
  return find_plainest(api, type, is_printer_of);
}

/* The text that the step's call returned; or no data. */
static struct bytes text_returned(const struct outcomes *outcomes, size_t step) {
  VEC_EACH (call, &outcomes->calls) {
    const struct outcome_item *item = &outcomes->items.items[call->first_item];
    if (call->step == step && call->item_count && item->record.kind == RECORD_VALUE &&
        !item->record.flags)
      return bytes_copy(item->payload, strnlen((const char *)item->payload, item->record.size));
  }
  return (struct bytes){0};
}

/* What the printer says of the object, just before the last call. */
static struct bytes print_object(const struct sequence_trial *trial,
                                 const struct api_function *printer,
                                 struct sequence_argument object) {
  size_t last = trial->sequence.count - 1;
  sequence_t printing = sequence_copy(&(sequence_t){trial->sequence.items, last, 0});
  VEC_PUSH(&printing, step_create(printer));
  printing.items[last].arguments[0] = object;
  struct bytes bytes = {0}, text = {0};
  sequence_encode(&printing, &bytes);
  struct oracle *oracle =
      oracle_open(trial->simplifier->options,
                  (struct target_candidate){trial->simplifier->target, .bytes = &bytes}, 0);
  if (oracle) text = text_returned(&oracle->runs.runs[REVISION_BASE], last);
  oracle_close(oracle);
  bytes_free(&bytes);
  sequence_free(&printing);
  return text;
}

/* Whether the step needs no object, so that a copy of it can stand anywhere. */
static bool stands_alone(const struct step *step) {
  for (size_t i = 0; i < step->function->slots.count; i++)
    if (step->arguments[i].form == ARGUMENT_OBJECT) return false;
  return true;
}

/* A step that makes the like of the object. False if there is none. */
static bool make_anew(const struct sequence_trial *trial, struct sequence_argument object,
                      bool parses, struct step *step) {
  const struct api *api = trial_api(trial);
  const struct step *maker = &trial->sequence.items[object.step];
  uint16_t type = api_output_type(maker->function, object.output);
  const struct api_function *printer = plainest_printer(api, type),
                            *parser = plainest_parser(api, type);
  struct bytes text = parses && printer && parser && trial->simplifier->options->observables
                          ? print_object(trial, printer, object)
                          : (struct bytes){0};
  if (text.data) {
    *step = step_create(parser);
    step->arguments->data = text;
    return true;
  }
  if (object.output || !stands_alone(maker)) return false;
  *step = step_copy(maker);
  return true;
}

static void try_making_anew(struct sequence_trial *trial, bool parses) {
  sequence_t variation = {0};
  struct step last = step_copy(&trial->sequence.items[trial->sequence.count - 1]);
  bool is_whole = true;
  for (size_t i = 0; is_whole && i < last.function->slots.count; i++) {
    struct sequence_argument *argument = &last.arguments[i];
    struct step maker;
    if (argument->form != ARGUMENT_OBJECT) continue;
    is_whole = step_passes_object(&last, i) && make_anew(trial, *argument, parses, &maker);
    if (!is_whole) break;
    *argument = (struct sequence_argument){ARGUMENT_OBJECT, .step = variation.count};
    VEC_PUSH(&variation, maker);
  }
  VEC_PUSH(&variation, last);
  if (is_whole)
    trial_adopt(trial, variation);
  else
    sequence_free(&variation);
}

/* Whether each object of the last call comes straight from a step of its own, and all in one way.
 */
static bool is_plain(const struct sequence_trial *trial) {
  const struct step *last = &trial->sequence.items[trial->sequence.count - 1];
  size_t objects = 0, parsed = 0;
  for (size_t i = 0; i < last->function->slots.count; i++) {
    if (last->arguments[i].form != ARGUMENT_OBJECT) continue;
    const struct step *maker = &trial->sequence.items[last->arguments[i].step];
    if (!stands_alone(maker)) return false;
    objects++;
    parsed += is_parser_of(NULL, maker->function, maker->function->result_type);
  }
  return !objects || (objects + 1 == trial->sequence.count && (!parsed || parsed == objects));
}

void restate_objects(struct sequence_trial *trial) {
  for (int parses = 0; parses < 2 && !is_plain(trial); parses++)
    try_making_anew(trial, parses);
}
