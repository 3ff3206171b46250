#include "engine/export/sequence/puzzles.h"

#include "engine/api/call_printer.h"
#include "engine/api/names.h"
#include "engine/export/draft/calls.h"
#include "engine/export/draft/parts.h"
#include "support/shrink.h"
#include "support/tuning.h"

#include <string.h>

static bool steps_equal(const struct step *a, const struct step *b) {
  bool are_equal = a->function == b->function;
  for (size_t i = 0; are_equal && i < a->function->slots.count; i++) {
    const struct sequence_argument *x = &a->arguments[i], *y = &b->arguments[i];
    are_equal = x->form == y->form && x->step == y->step && bytes_equal(&x->data, &y->data);
  }
  return are_equal;
}

static bool is_obscure(const struct api *api, const struct slot *slot,
                       const struct sequence_argument *argument) {
  if (argument->form != ARGUMENT_DATA) return false;
  if (slot->kind == SLOT_CALLBACK) return api->stubs.items[slot->of].is_fed;
  return slot->kind == SLOT_TEXT &&
         count_unprintable(&argument->data) > EXPORT_PLAIN_UNPRINTABLE_BYTES;
}

static bool is_used(const sequence_t *sequence, size_t index) {
  for (size_t at = index + 1; at < sequence->count; at++)
    for (size_t i = 0; i < sequence->items[at].function->slots.count; i++) {
      const struct sequence_argument *argument = &sequence->items[at].arguments[i];
      if (argument->form == ARGUMENT_OBJECT && argument->step == index) return true;
    }
  return index + 1 == sequence->count;
}

bool sequence_is_puzzling(const struct api *api, const sequence_t *sequence) {
  for (size_t at = 0; at < sequence->count; at++) {
    const struct step *step = &sequence->items[at];
    bool takes_object = false;
    for (size_t i = 0; i < step->function->slots.count; i++) {
      if (is_obscure(api, &step->function->slots.items[i].slot, &step->arguments[i])) return true;
      takes_object |= step->arguments[i].form == ARGUMENT_OBJECT;
    }
    if (takes_object ? at && steps_equal(step, step - 1) : !is_used(sequence, at)) return true;
  }
  return false;
}

/* The container that the name's last word stands for, or null. */
static const char *container_in(const char *name) {
  for (size_t i = 0; i < COUNT_OF(container_words); i++)
    if (name_ends_in(name, container_words[i])) return container_words[i];
  return NULL;
}

/* Whether the step plainly makes something else than that container. */
static bool makes_other_than(const struct step *maker, const char *container) {
  char *kind = kind_made_by(maker->function->name);
  const char *made = container_in(maker->function->name);
  if (name_has(maker->function->name, "add get")) made = NULL;
  if (!made && name_has(maker->function->name, "parse loads") && maker->function->slots.count) {
    char first = *bytes_text(&maker->arguments->data);
    made = first == '[' ? "array" : first == '{' ? "object" : NULL;
  }
  bool is_other = made ? strcmp(made, container) != 0
                       : kind && word_in(kind, "null true false bool number integer real string");
  free(kind);
  return is_other;
}

/* A call that links an item behind another changes its container only at one remove. */
bool sequence_step_changes(const sequence_t *sequence, size_t at, const struct sequence_log *log) {
  const struct api_function *function = sequence->items[at].function;
  return at < log->step_count &&
         (log->steps[at].effects & STEP_CHANGES_OBJECT ||
          (parts_are_whole(&function->result_parts) && function->result_parts.items->is_truth &&
           (uint8_t)log->steps[at].result &&
           name_has(function->name, "add append insert replace")));
}

static bool is_misuse(const sequence_t *sequence, size_t at, const struct sequence_log *log) {
  const struct step *step = &sequence->items[at];
  const struct api_function *function = step->function;
  if (!sequence_step_changes(sequence, at, log)) return false;
  for (size_t i = 0; i < function->slots.count; i++) {
    if (!step_passes_object(step, i)) continue;
    const struct sequence_argument *argument = &step->arguments[i];
    const char *container = container_in(function->slots.items[i].name);
    if (!i && container && name_has(function->name, container) && !argument->output &&
        makes_other_than(&sequence->items[argument->step], container))
      return true;
    for (size_t other = 0; other < i; other++)
      if (step_passes_object(step, other) && step->arguments[other].step == argument->step &&
          step->arguments[other].output == argument->output)
        return true;
  }
  return false;
}

/* The step that made the object from which this step's comes, by way of first arguments. */
static size_t root_of(const sequence_t *sequence, size_t at) {
  while (sequence->items[at].function->slots.count && step_passes_object(&sequence->items[at], 0))
    at = sequence->items[at].arguments->step;
  return at;
}

static bool uses_stale_part(const sequence_t *sequence, size_t at) {
  const struct step *step = &sequence->items[at];
  for (size_t i = 0; i < step->function->slots.count; i++) {
    if (!step_passes_object(step, i)) continue;
    size_t maker = step->arguments[i].step, root = root_of(sequence, maker);
    for (size_t between = maker + 1; root != maker && between < at; between++) {
      const struct step *other = &sequence->items[between];
      if (name_has(name_without_scopes(other->function->name), "parse load clear reset") &&
          other->function->slots.count && step_passes_object(other, 0) &&
          other->arguments->step == root)
        return true;
    }
  }
  return false;
}

/* Whether it offers one container what another still holds. */
static bool offers_held_part(const sequence_t *sequence, size_t at) {
  const struct step *step = &sequence->items[at];
  const char *name = name_without_scopes(step->function->name);
  if (!name_has(name, "add append insert replace") || name_has(name, "reference")) return false;
  for (size_t i = 1; i < step->function->slots.count; i++) {
    if (!step_passes_object(step, i)) continue;
    size_t maker = step->arguments[i].step;
    if (root_of(sequence, maker) != maker &&
        (root_of(sequence, maker) != root_of(sequence, at) ||
         (name_has(name, "replace") && i + 1 == step->function->slots.count)) &&
        name_has(name_without_scopes(sequence->items[maker].function->name), "add append insert"))
      return true;
  }
  return false;
}

bool sequence_uses_stale_part(const sequence_t *sequence) {
  for (size_t at = 0; at < sequence->count; at++)
    if (uses_stale_part(sequence, at)) return true;
  return false;
}

/* Whether it comes before the last step, and its result is false or is named as an error. */
static bool is_failed_setup(const sequence_t *sequence, size_t at, const struct sequence_log *log) {
  const struct api_function *function = sequence->items[at].function;
  if (at + 1 >= sequence->count || at >= log->step_count ||
      !parts_are_whole(&function->result_parts))
    return false;
  int32_t result = (int32_t)log->steps[at].result;
  VEC_EACH (label, &function->result_parts.items->labels)
    if (label->value == result) return result && name_has(label->name, "error err failed invalid");
  return function->result_parts.items->is_truth && !(uint8_t)result &&
         name_has(function->name, "add insert replace set parse load");
}

/* Whether a function that says that it checks nothing is given what is not plain text. */
static bool abuses_trust(const struct step *step) {
  if (!name_has(step->function->name, "nocheck unchecked unsafe")) return false;
  for (size_t i = 0; i < step->function->slots.count; i++)
    if (step->function->slots.items[i].slot.kind == SLOT_TEXT &&
        count_unprintable(&step->arguments[i].data))
      return true;
  return false;
}

bool sequence_succeeds_by_abuse(const sequence_t *sequence, const struct sequence_log *log) {
  size_t last = sequence->count - 1;
  if (step_end_in(log, last) != STEP_RETURNED ||
      sequence->items[last].function->text->use != USE_POINTER || !log->steps[last].result)
    return false;
  for (size_t at = 0; at < last; at++)
    if (abuses_trust(&sequence->items[at])) return true;
  return false;
}

size_t sequence_count_misuses(const sequence_t *sequence, const struct sequence_log *log) {
  size_t count = 0;
  for (size_t at = 0; at < sequence->count; at++)
    count += is_misuse(sequence, at, log) || uses_stale_part(sequence, at) ||
             offers_held_part(sequence, at) || is_failed_setup(sequence, at, log) ||
             abuses_trust(&sequence->items[at]);
  return count;
}

bool sequence_has_doubtful_setup(const sequence_t *sequence, const struct sequence_log *log) {
  for (size_t at = 0; at + 1 < sequence->count && at < log->step_count; at++)
    if (log->steps[at].doubts) return true;
  return false;
}

bool sequence_ends_by_throwing(const sequence_t *sequence, const struct sequence_log *log) {
  return step_end_in(log, sequence->count - 1) == STEP_THREW;
}
