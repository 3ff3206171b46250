#include "engine/api/own_texts.h"

#include "engine/api/names.h"

bool own_text_is_replaced(const struct api_function *getter, const struct api_function *taker,
                          size_t text) {
  const struct api_slot *slot = &taker->slots.items[text];
  if (!(getter->result_flags & RESULT_IS_TEXT) || getter->slots.count != 1 ||
      getter->slots.items->slot.kind != SLOT_OBJECT || slot->slot.kind != SLOT_TEXT ||
      !(slot->slot.flags & SLOT_CONST) || api_slot_has_length(taker, text))
    return false;
  strings_t words = name_words(getter->name);
  const char *noun = words.count ? words.items[words.count - 1] : "";
  bool is_replaced = name_ends_in(slot->name, noun) ||
                     (name_ends_in(taker->name, noun) && name_has(taker->name, "set"));
  strings_free(&words);
  return is_replaced;
}

static bool is_given(const struct step *step, const struct sequence_argument *object) {
  for (size_t i = 0; i < step->function->slots.count; i++)
    if (step_passes_object(step, i) && step->arguments[i].step == object->step &&
        step->arguments[i].output == object->output)
      return true;
  return false;
}

bool own_texts_only(const sequence_t *sequence, size_t at) {
  const struct step *step = &sequence->items[at];
  for (size_t i = 0; i < step->function->slots.count; i++) {
    if (step->arguments[i].form != ARGUMENT_OBJECT || step_passes_object(step, i)) continue;
    const struct step *getter = &sequence->items[step->arguments[i].step];
    if (!own_text_is_replaced(getter->function, step->function, i) ||
        !step_passes_object(getter, 0) || !is_given(step, getter->arguments))
      return false;
  }
  return true;
}
