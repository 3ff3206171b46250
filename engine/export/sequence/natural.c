#include "engine/export/sequence/natural.h"

#include "engine/api/call_text.h"
#include "engine/api/names.h"
#include "engine/export/draft/calls.h"

#include <string.h>

static void set_data(struct sequence_argument *argument, const void *data, size_t size) {
  struct bytes copy = bytes_copy(data, size);
  bytes_free(&argument->data);
  *argument = (struct sequence_argument){ARGUMENT_DATA, .data = copy};
}

static bool try_step(struct sequence_trial *trial, size_t index, struct step step) {
  sequence_t variation = sequence_copy(&trial->sequence);
  step_free(&variation.items[index]);
  variation.items[index] = step;
  return trial_adopt(trial, variation);
}

/* ---- Plainer functions ---- */

/* How much a test must do to call it. 0 if it takes nothing but objects, texts and numbers. */
static unsigned bother_of(const struct api_function *function) {
  static const unsigned bothers[SLOT_KIND_COUNT] = {
      [SLOT_LENGTH] = 1, [SLOT_BUFFER] = 1, [SLOT_UNSIZED] = 2,    [SLOT_OPAQUE] = 1,
      [SLOT_STREAM] = 3, [SLOT_PATH] = 3,   [SLOT_DESCRIPTOR] = 4, [SLOT_CALLBACK] = 5};
  unsigned bother = 0;
  VEC_EACH (slot, &function->slots)
    bother += bothers[slot->slot.kind];
  return bother;
}

static bool has_content(const struct slot *slot) {
  return slot->kind == SLOT_TEXT || (slot->kind == SLOT_ARRAY && slot->size == 1) ||
         (slot->kind >= SLOT_STREAM && slot->kind <= SLOT_CALLBACK);
}

/* Gives the slot the first of the old step's arguments that suits it, and is not used yet. */
static bool take_argument(const struct step *old, const struct api_slot *slot, bool *is_used,
                          struct sequence_argument *argument) {
  for (size_t i = 0; i < old->function->slots.count; i++) {
    const struct api_slot *own = &old->function->slots.items[i];
    const struct sequence_argument *given = &old->arguments[i];
    bool is_alike = own->slot.kind == slot->slot.kind && own->slot.type == slot->slot.type &&
                    strcmp(own->type, slot->type) == 0;
    if (is_used[i] || !(is_alike || (has_content(&own->slot) && has_content(&slot->slot) &&
                                     slot->slot.kind < SLOT_STREAM)))
      continue;
    size_t skipped = !is_alike && given->data.size &&
                     (own->slot.kind == SLOT_STREAM || own->slot.kind == SLOT_DESCRIPTOR);
    *argument = *given;
    argument->data = bytes_copy(bytes_text(&given->data) + skipped, given->data.size - skipped);
    return is_used[i] = true;
  }
  return slot->slot.kind == SLOT_LENGTH;
}

/* `dump_file` and `dumps` start alike, for more than their library's prefix. `LoadFile` and `Parse`
 * are siblings too. */
static bool are_siblings(const struct api_function *a, const struct api_function *b) {
  enum { SHORTEST_VERB = 4 };
  size_t common = 0;
  while (a->name[common] && a->name[common] == b->name[common])
    common++;
  const char *name = name_without_scopes(a->name), *prefix = strchr(name, '_');
  bool are_alike = a->name + common >= (prefix ? prefix + 1 : name) + SHORTEST_VERB ||
                   (name_has(name, "load read") && name_has(b->name, "parse"));
  return are_alike && a->result_type == b->result_type && (b->text->use || !a->text->use);
}

static bool use_sibling(struct sequence_trial *trial, size_t index, unsigned bother) {
  VEC_EACH (function, &trial_api(trial)->functions) {
    const struct step *old = &trial->sequence.items[index];
    if (function->uncallable || function->is_helper || bother_of(function) != bother ||
        !are_siblings(old->function, function))
      continue;
    struct step step = step_create(function);
    bool is_used[SEQUENCE_MAX_SLOTS] = {0}, is_whole = true;
    for (size_t i = 0; i < function->slots.count; i++)
      is_whole &= take_argument(old, &function->slots.items[i], is_used, &step.arguments[i]);
    if (!is_whole) step_free(&step);
    if (is_whole && try_step(trial, index, step)) return true;
  }
  return false;
}

void use_plainer_functions(struct sequence_trial *trial) {
  for (size_t i = 0; i < trial->sequence.count; i++)
    for (unsigned bother = 0; bother < bother_of(trial->sequence.items[i].function); bother++)
      if (use_sibling(trial, i, bother)) break;
}

/* ---- Fitting makers ---- */

static bool makes_one_of(const struct api_function *function, const char *name) {
  char *kind = kind_made_by(function->name);
  bool makes = kind && name_has(name, kind);
  free(kind);
  return makes;
}

/* Returns whether any function makes what the name has a word for. */
static bool use_maker_for(struct sequence_trial *trial, size_t index, const char *name) {
  const struct api_function *old = trial->sequence.items[index].function;
  if (makes_one_of(old, name)) return true;
  for (size_t slots = 0; slots < 2; slots++)
    VEC_EACH (function, &trial_api(trial)->functions) {
      if (!is_plain_maker(function, old->result_type, slots) || !makes_one_of(function, name))
        continue;
      struct step step = step_create(function);
      if (slots && function->slots.items->slot.kind == SLOT_TEXT) set_data(step.arguments, "a", 1);
      try_step(trial, index, step);
      return true;
    }
  return false;
}

/* The last call comes last, so it has the last word. */
void use_fitting_makers(struct sequence_trial *trial) {
  for (size_t at = 0; at < trial->sequence.count; at++) {
    const struct api_function *user = trial->sequence.items[at].function;
    for (size_t i = 0; i < user->slots.count; i++) {
      const struct step *step = &trial->sequence.items[at];
      if (!step_passes_object(step, i) || step->arguments[i].output) continue;
      size_t index = step->arguments[i].step;
      const struct api_function *maker = trial->sequence.items[index].function;
      if (maker->result_type && !(maker->result_flags & RESULT_IS_NEW) &&
          !use_maker_for(trial, index, user->slots.items[i].name) &&
          (!i || name_has(user->slots.items[i].name, "other")))
        use_maker_for(trial, index, user->name);
    }
  }
}

/* ---- One cause for a failure ---- */

/* Makes an object before the last step, and returns that step's argument for it. */
static struct sequence_argument make_before_last(sequence_t *sequence,
                                                 const struct api_function *maker) {
  struct step step = step_create(maker);
  if (maker->slots.count && maker->slots.items->slot.kind != SLOT_CHOICE)
    set_data(step.arguments, maker->slots.items->slot.kind == SLOT_TEXT ? "a" : "", 1);
  sequence_insert(sequence, sequence->count - 1, step);
  return (struct sequence_argument){ARGUMENT_OBJECT, .step = sequence->count - 2};
}

/* One that is named for that kind of thing if there is one, or else any; or null. */
static const struct api_function *find_maker(const struct api *api, uint16_t type,
                                             const char *kind) {
  const struct api_function *found = NULL;
  VEC_EACH (function, &api->functions)
    if (is_plain_maker(function, type, 0) && (!found || makes_one_of(function, kind)))
      found = function;
  return found;
}

void use_objects_for_nulls(struct sequence_trial *trial) {
  const struct api_function *function = trial->sequence.items[trial->sequence.count - 1].function;
  for (size_t i = 0; i < function->slots.count; i++) {
    const struct api_slot *slot = &function->slots.items[i];
    const struct api_function *maker =
        slot->slot.kind == SLOT_OBJECT && !slot->is_optional
            ? find_maker(trial_api(trial), slot->slot.type,
                         *slot->name && i ? slot->name : "array object")
            : NULL;
    if (!maker ||
        trial->sequence.items[trial->sequence.count - 1].arguments[i].form != ARGUMENT_NULL)
      continue;
    sequence_t variation = sequence_copy(&trial->sequence);
    struct sequence_argument object = make_before_last(&variation, maker);
    struct sequence_argument *argument = &variation.items[variation.count - 1].arguments[i];
    bytes_free(&argument->data);
    *argument = object;
    trial_adopt(trial, variation);
  }
}

/* The shortest name among those like `array_append(array, item)`, or null. */
static const struct api_function *find_appender(const struct api *api, uint16_t type) {
  const struct api_function *found = NULL;
  VEC_EACH (function, &api->functions) {
    const struct api_slot *slots = function->slots.items;
    if (!function->uncallable && function->slots.count == 2 && slots[0].slot.kind == SLOT_OBJECT &&
        slots[0].slot.type == type && slots[1].slot.kind == SLOT_OBJECT &&
        name_has(function->name, "append add push") &&
        (!found || strlen(function->name) < strlen(found->name)))
      found = function;
  }
  return found;
}

/* If the last call's first object comes straight from a maker, it is given one element. */
static void fill_container(struct sequence_trial *trial, size_t index_slot) {
  const struct api *api = trial_api(trial);
  const struct step *last = &trial->sequence.items[trial->sequence.count - 1];
  if (!step_passes_object(last, 0) || last->arguments->output) return;
  const struct api_function *maker = trial->sequence.items[last->arguments->step].function;
  const struct api_function *appender = find_appender(api, maker->result_type);
  const struct api_function *element =
      appender ? find_maker(api, appender->slots.items[1].slot.type, "null") : NULL;
  if (!element || maker->slots.count || !name_has(maker->name, "array list vector")) return;
  for (int keeps_index = 0; keeps_index < 2; keeps_index++) {
    sequence_t variation = sequence_copy(&trial->sequence);
    struct step append = step_create(appender);
    append.arguments[0] =
        (struct sequence_argument){ARGUMENT_OBJECT, .step = last->arguments->step};
    append.arguments[1] = make_before_last(&variation, element);
    sequence_insert(&variation, variation.count - 1, append);
    if (!keeps_index) set_data(&variation.items[variation.count - 1].arguments[index_slot], "", 0);
    if (trial_adopt(trial, variation)) return;
  }
}

void use_index_in_range(struct sequence_trial *trial) {
  const struct api_function *function = trial->sequence.items[trial->sequence.count - 1].function;
  for (size_t i = 1; trial->sign <= 0 && i < function->slots.count; i++) {
    if (function->slots.items[i].slot.kind != SLOT_NUMBER ||
        !name_says_index(function->slots.items[i].name))
      continue;
    size_t before = trial->sequence.count;
    if (before <= 3) fill_container(trial, i);
    if (trial->sequence.count > before) return;
    sequence_t variation = sequence_copy(&trial->sequence);
    set_data(&variation.items[before - 1].arguments[i], "", 0);
    trial_adopt(trial, variation);
  }
}

/* ---- Words for texts ---- */

/* The caller frees it. */
static char *word_for(const struct api_function *function, const struct api_slot *slot) {
  static const char *const roles[] = {"key", "comment", "label", "title", "prefix", "suffix"};
  char *kind = kind_made_by(function->name);
  if (kind && !word_in(kind, "string reference")) return kind;
  free(kind);
  for (size_t i = 0; i < COUNT_OF(roles); i++)
    if (name_has(slot->name, roles[i])) return xstrdup(roles[i]);
  return xstrdup(name_has(slot->name, "name") ? "name" : "text");
}

static bool is_text(const struct step *step, size_t index) {
  const struct slot *slot = &step->function->slots.items[index].slot;
  return has_content(slot) && slot->kind < SLOT_STREAM &&
         step->arguments[index].form == ARGUMENT_DATA;
}

static bool is_plain_text(const struct step *step, size_t index) {
  const struct bytes *data = &step->arguments[index].data;
  return is_text(step, index) &&
         strspn(bytes_text(data), "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") ==
             data->size;
}

/* A key that is looked up must stay the one in the text that was parsed, so it changes in both. */
static bool try_word_within(struct sequence_trial *trial, const char *word) {
  const struct bytes *old = &trial->sequence.items[trial->step].arguments[trial->slot].data;
  sequence_t variation = sequence_copy(&trial->sequence);
  size_t changed = 0;
  VEC_EACH (step, &variation)
    for (size_t i = 0; old->size && i < step->function->slots.count; i++) {
      const struct bytes *data = &step->arguments[i].data;
      const uint8_t *at =
          is_text(step, i) ? memmem(bytes_text(data), data->size, old->data, old->size) : NULL;
      if (!at) continue;
      struct bytes text = bytes_copy(data->data, at - data->data);
      bytes_printf(&text, "%s", word);
      bytes_append(&text, at + old->size, data->data + data->size - at - old->size);
      set_data(&step->arguments[i], text.data, text.size);
      bytes_free(&text);
      changed++;
    }
  if (changed > 1) return trial_adopt(trial, variation);
  sequence_free(&variation);
  return false;
}

/* Puts the word in this argument, and with `is_everywhere` in all that have the same text. */
static bool try_word(struct sequence_trial *trial, const char *word, bool is_everywhere) {
  const struct bytes *old = &trial->sequence.items[trial->step].arguments[trial->slot].data;
  sequence_t variation = sequence_copy(&trial->sequence);
  for (size_t at = trial->step; at < variation.count; at++) {
    struct step *step = &variation.items[at];
    for (size_t i = 0; i < step->function->slots.count; i++)
      if (is_everywhere ? is_plain_text(step, i) && bytes_equal(&step->arguments[i].data, old)
                        : at == trial->step && i == trial->slot)
        set_data(&step->arguments[i], word, strlen(word));
  }
  return trial_adopt(trial, variation);
}

static bool is_among(const strings_t *words, const char *word) {
  VEC_EACH (each, words)
    if (strcmp(*each, word) == 0) return true;
  return false;
}

void use_words_for_texts(struct sequence_trial *trial) {
  strings_t given = {0};
  for (trial->step = 0; trial->step < trial->sequence.count; trial->step++) {
    const struct api_function *function = trial->sequence.items[trial->step].function;
    for (trial->slot = 0; trial->slot < function->slots.count; trial->slot++) {
      const struct step *step = &trial->sequence.items[trial->step];
      if (!is_text(step, trial->slot) ||
          is_among(&given, bytes_text(&step->arguments[trial->slot].data)))
        continue;
      char *stem = word_for(function, &function->slots.items[trial->slot]);
      char *word = xformat(is_among(&given, stem) ? "other_%s" : "%s", stem);
      if ((is_plain_text(step, trial->slot) &&
           (try_word(trial, word, false) || try_word(trial, word, true))) ||
          try_word_within(trial, word))
        strings_add(&given, word);
      free(word), free(stem);
    }
  }
  strings_free(&given);
}

/* ---- Texts whose lengths are tied ---- */

static bool try_cutting_texts(struct sequence_trial *trial, size_t cut) {
  sequence_t variation = sequence_copy(&trial->sequence);
  size_t changed = 0;
  VEC_EACH (step, &variation)
    for (size_t i = 0; i < step->function->slots.count; i++) {
      struct bytes *data = &step->arguments[i].data;
      if (!is_text(step, i) || data->size <= cut) continue;
      bytes_resize(data, data->size - cut);
      changed++;
    }
  if (changed > 1) return trial_adopt(trial, variation);
  sequence_free(&variation);
  return false;
}

void shorten_texts_together(struct sequence_trial *trial) {
  for (size_t cut = MUTANTS_MAX_TEST_BYTES; cut;)
    if (!try_cutting_texts(trial, cut)) cut /= 2;
}
