/* Prints a program that makes each call once. It is for compiling, and not for running. */
#pragma once

#include "engine/api/print.h"

static inline bool find_object(const struct api *api, const sequence_t *sequence,
                               const struct slot *slot, struct sequence_argument *argument) {
  for (size_t at = 0; at < sequence->count; at++) {
    const struct api_function *maker = sequence->items[at].function;
    for (unsigned output = 0; output <= maker->slots.count; output++)
      if (api_converts(api, api_output_type(maker, output), slot->type) &&
          (!output || sequence->items[at].arguments[output - 1].form == ARGUMENT_DATA)) {
        *argument = (struct sequence_argument){ARGUMENT_OBJECT, at, output, {0}};
        return true;
      }
  }
  return false;
}

static inline bool add_call(const struct api *api, sequence_t *sequence,
                            const struct api_function *function) {
  struct step step = step_create(function);
  bool is_whole = true;
  for (size_t i = 0; i < function->slots.count; i++) {
    const struct api_slot *each = &function->slots.items[i];
    const struct slot *slot = &each->slot;
    struct sequence_argument *argument = &step.arguments[i];
    if (slot->kind == SLOT_CHOICE)
      argument->data = bytes_copy(&slot->values[slot->value_count - 1], slot->size);
    else if (slot->kind != SLOT_OBJECT)
      argument->data = bytes_copy("b\0\"?\?/\xff\n", 8);
    else if (!(slot->flags & SLOT_MAY_BE_FRESH) && !find_object(api, sequence, slot, argument))
      argument->form = ARGUMENT_NULL, is_whole &= each->is_optional;
  }
  if (is_whole)
    VEC_PUSH(sequence, step);
  else
    step_free(&step);
  return is_whole;
}

static inline char *each_call_once(const struct api *api) {
  sequence_t sequence = {0};
  bool *is_called = xcalloc(api->functions.count + 1, sizeof *is_called);
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = 0; i < api->functions.count && sequence.count < UINT8_MAX; i++)
      if (!is_called[i] && !api->functions.items[i].uncallable)
        grew |= is_called[i] = add_call(api, &sequence, &api->functions.items[i]);
  }
  char *program = sequence_print_run(api, &sequence, NULL);
  sequence_free(&sequence);
  free(is_called);
  return program;
}
