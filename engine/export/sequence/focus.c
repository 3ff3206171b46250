#include "engine/export/sequence/focus.h"

#include "engine/api/call_text.h"
#include "engine/api/names.h"
#include "engine/export/draft/calls.h"
#include "engine/export/sequence/natural.h"
#include "engine/export/sequence/puzzles.h"
#include "engine/export/sequence/restate.h"

#include <string.h>
#include <sys/param.h>

static bool reaches(struct simplifier *simplifier, const sequence_t *sequence,
                    const goals_t *goals) {
  struct bytes bytes = {0};
  sequence_encode(sequence, &bytes);
  bool is_reached = simplifier_reaches(simplifier, &bytes, goals);
  bytes_free(&bytes);
  return is_reached;
}

static unsigned doubts_in(const struct sequence_log *log) {
  unsigned doubts = 0;
  for (uint32_t i = 0; i < log->step_count; i++)
    doubts |= log->steps[i].doubts;
  return doubts;
}

static int last_sign(const sequence_t *sequence, const struct sequence_log *log) {
  size_t last = sequence->count - 1;
  enum result_use use = sequence->items[last].function->text->use;
  int64_t result = log->steps[last].result;
  if (log->steps[last].end != STEP_RETURNED) return NO_RESULT;
  if (use == USE_POINTER) return result != 0;
  return use == USE_INTEGER ? ((int32_t)result > 0) - ((int32_t)result < 0) : 0;
}

/* The last call's, or null. */
static struct bytes *buffer_size_in(const sequence_t *sequence) {
  const struct step *last = &sequence->items[sequence->count - 1];
  for (size_t i = 0; i < last->function->slots.count; i++)
    if (last->function->slots.items[i].slot.kind == SLOT_BUFFER &&
        last->arguments[i].form == ARGUMENT_DATA &&
        last->arguments[i].data.size == sizeof(uint16_t))
      return &last->arguments[i].data;
  return NULL;
}

/* Leaves the variation with a smaller buffer, if it reaches the goals with one. */
static bool refit(struct sequence_trial *trial, const sequence_t *variation) {
  struct bytes *data = buffer_size_in(variation);
  uint16_t present = 0;
  if (data) memcpy(&present, data->data, sizeof present);
  for (uint16_t size = 1; size < present && trial->refits; size++) {
    if (size > EXPORT_REFIT_BYTES && size + EXPORT_REFIT_BYTES < present) continue;
    memcpy(data->data, &size, sizeof size);
    size_t runs = trial->simplifier->runs;
    bool is_reached = reaches(trial->simplifier, variation, trial->goals);
    trial->refits -= MIN(trial->refits, trial->simplifier->runs - runs);
    trial->simplifier->runs = runs;
    if (is_reached) return true;
  }
  return false;
}

/* Whether the last call ends otherwise when nothing is made to fail. If not, a test would have two
 * causes for one result. */
static bool needs_failure(struct simplifier *simplifier, const sequence_t *sequence, int sign) {
  struct failure failure = simplifier->failure;
  simplifier->failure = (struct failure){0};
  bool needs = failure.place && (!reaches(simplifier, sequence, &(goals_t){0}) ||
                                 last_sign(sequence, simplifier->run.sequence) != sign);
  simplifier->failure = failure;
  return needs;
}

bool trial_adopt(struct sequence_trial *trial, sequence_t variation) {
  struct simplifier *simplifier = trial->simplifier;
  bool is_good = variation.count && simplifier->runs < simplifier->run_limit &&
                 (reaches(simplifier, &variation, trial->goals) || refit(trial, &variation)) &&
                 !(doubts_in(simplifier->run.sequence) & ~trial->doubts);
  int sign = is_good ? last_sign(&variation, simplifier->run.sequence) : 0;
  if (is_good && trial->sequence.count) {
    const struct api_function *last = variation.items[variation.count - 1].function;
    is_good = last != trial->sequence.items[trial->sequence.count - 1].function ||
              sign == trial->sign || trial->sign == ANY_SIGN ||
              (last->text->use == USE_POINTER && sign > 0);
  }
  unsigned doubts = is_good ? doubts_in(simplifier->run.sequence) : 0;
  size_t misuses = is_good ? sequence_count_misuses(&variation, simplifier->run.sequence) : 0;
  is_good = is_good && misuses <= trial->misuses;
  bool has_one_cause = is_good && needs_failure(simplifier, &variation, sign);
  is_good = is_good && has_one_cause >= trial->has_one_cause;
  sequence_free(is_good ? &trial->sequence : &variation);
  if (!is_good) return false;
  trial->sequence = variation;
  trial->doubts = doubts;
  trial->misuses = misuses;
  trial->has_one_cause = has_one_cause;
  trial->sign = sign;
  return true;
}

/* Halves go first, and single steps last. */
static void drop_steps(struct sequence_trial *trial) {
  for (size_t together = MAX(trial->sequence.count / 2, 1); together; together /= 2)
    for (size_t end = trial->sequence.count; end >= together; end -= together) {
      if (end > trial->sequence.count) continue;
      sequence_t shorter = sequence_copy(&trial->sequence);
      for (size_t i = 1; i <= together; i++)
        sequence_remove(&shorter, end - i);
      trial_adopt(trial, shorter);
    }
}

static struct sequence_argument *argument_in(const struct sequence_trial *trial,
                                             const sequence_t *sequence) {
  return &sequence->items[trial->step].arguments[trial->slot];
}

static bool try_argument(struct sequence_trial *trial, struct sequence_argument argument) {
  sequence_t variation = sequence_copy(&trial->sequence);
  struct sequence_argument *changed = argument_in(trial, &variation);
  bytes_free(&changed->data);
  *changed = argument;
  changed->data = bytes_copy(bytes_text(&argument.data), argument.data.size);
  return trial_adopt(trial, variation);
}

static bool data_holds(void *context, const struct bytes *variation) {
  return try_argument(context, (struct sequence_argument){ARGUMENT_DATA, .data = *variation});
}

struct element {
  struct sequence_trial *trial;
  size_t offset;
};

static bool element_holds(void *context, const struct bytes *variation) {
  const struct element *element = context;
  const struct bytes *given = &argument_in(element->trial, &element->trial->sequence)->data;
  struct bytes data = bytes_copy(given->data, given->size);
  memcpy(data.data + element->offset, variation->data, variation->size);
  bool holds = data_holds(element->trial, &data);
  bytes_free(&data);
  return holds;
}

/* Elements that differ show their order. */
static bool count_up(struct bytes *number, size_t index, bool is_floating,
                     struct element *element) {
  int64_t integer = (int64_t)index + 1;
  double real = (double)integer + 0.5;
  float narrow = (float)real;
  if (number->size > sizeof integer) return false;
  void *value = !is_floating                    ? (void *)&integer
                : number->size == sizeof narrow ? (void *)&narrow
                                                : &real;
  return element_holds(element, &(struct bytes){value, number->size, 0});
}

/* The earliest object that will do replaces a later one, whose steps may then go. No call is given
 * one object twice for that. */
static void use_earlier_object(struct sequence_trial *trial, uint16_t wanted) {
  const struct api *api = trial_api(trial);
  const struct sequence_argument *argument = argument_in(trial, &trial->sequence);
  size_t end = argument->form == ARGUMENT_OBJECT ? argument->step : trial->step;
  for (size_t step = 0; step < end; step++) {
    const struct step *user = &trial->sequence.items[trial->step];
    bool is_given = false;
    for (size_t i = 0; i < user->function->slots.count; i++)
      is_given |= step_passes_object(user, i) && user->arguments[i].step == step;
    const struct api_function *maker = trial->sequence.items[step].function;
    for (unsigned output = 0; !is_given && output <= maker->slots.count; output++) {
      uint16_t type = api_output_type(maker, output);
      if (type != NO_TYPE && api_converts(api, type, wanted) &&
          try_argument(trial, (struct sequence_argument){ARGUMENT_OBJECT, step, output, {0}}))
        return;
    }
  }
}

static bool refit_alone(struct sequence_trial *trial) {
  sequence_t variation = sequence_copy(&trial->sequence);
  if (refit(trial, &variation)) return trial_adopt(trial, variation);
  sequence_free(&variation);
  return false;
}

static void simplify_value(struct sequence_trial *trial, const struct api_slot *api_slot) {
  const struct slot *slot = &api_slot->slot;
  const struct bytes *given = &argument_in(trial, &trial->sequence)->data;
  struct bytes data = bytes_copy(bytes_text(given), given->size), none = {0};
  if (api_slot->has_default && slot->kind != SLOT_LENGTH && !(slot->flags & SLOT_FLOATING) &&
      data_holds(trial, &(struct bytes){(uint8_t *)&api_slot->default_number, slot->size, 0})) {
    /* It need not be written at all. */
  } else if (slot->kind == SLOT_CHOICE && slot->value_count) {
    data_holds(trial,
               &(struct bytes){(uint8_t *)slot->values, MIN(slot->size, sizeof(int64_t)), 0});
  } else if (slot->kind == SLOT_NUMBER) {
    bool is_option = name_says_flags(api_slot->name) || slot->flags & SLOT_UNUSUAL;
    if (!is_option || !data_holds(trial, &none))
      simplify_number(&data, slot->size, slot->flags & SLOT_FLOATING, data_holds, trial);
    for (size_t bit = 0; is_option && bit < 8 * data.size; bit++) {
      uint8_t mask = 1 << bit % 8;
      if (!(argument_in(trial, &trial->sequence)->data.size && data.data[bit / 8] & mask)) continue;
      data.data[bit / 8] ^= mask;
      if (!data_holds(trial, &data)) data.data[bit / 8] ^= mask;
    }
  } else if (slot->kind == SLOT_BUFFER) {
    if (trial->refits && refit_alone(trial)) {
      /* It is as small as can be. */
    } else if (!data_holds(trial, &(struct bytes){(uint8_t[]){64}, 1, 0}))
      simplify_number(&data, sizeof(uint16_t), false, data_holds, trial);
  } else if (slot_piece_size(slot) && data.size) {
    /* An empty text would not show that it is copied or compared. */
    if (slot->kind != SLOT_TEXT || !data_holds(trial, &(struct bytes){(uint8_t[]){'a'}, 1, 0}))
      simplify_data(trial->simplifier, &data, slot_piece_size(slot), data_holds, trial);
    for (size_t at = 0; slot->kind == SLOT_ARRAY && slot->size > 1 && at + slot->size <= data.size;
         at += slot->size) {
      struct bytes number = bytes_copy(data.data + at, slot->size);
      struct element element = {trial, at};
      if (!count_up(&number, at / slot->size, slot->flags & SLOT_FLOATING, &element))
        simplify_number(&number, slot->size, slot->flags & SLOT_FLOATING, element_holds, &element);
      bytes_free(&number);
    }
  }
  bytes_free(&data);
}

static void simplify_argument(struct sequence_trial *trial) {
  const struct api_slot *slot =
      &trial->sequence.items[trial->step].function->slots.items[trial->slot];
  enum argument_form form = argument_in(trial, &trial->sequence)->form;
  if (slot->is_optional && (form == ARGUMENT_NULL ||
                            try_argument(trial, (struct sequence_argument){.form = ARGUMENT_NULL})))
    return;
  if (slot->slot.kind == SLOT_OBJECT && form != ARGUMENT_DATA)
    use_earlier_object(trial, slot->slot.type);
  else if (form == ARGUMENT_DATA)
    simplify_value(trial, slot);
  else if (slot->slot.kind != SLOT_OPAQUE && slot->slot.kind != SLOT_CALLBACK)
    data_holds(trial, &(struct bytes){(uint8_t[]){'a'}, slot->slot.kind == SLOT_TEXT, 0});
}

bool is_plain_maker(const struct api_function *function, uint16_t type, size_t slots) {
  if (function->uncallable || function->is_helper || function->result_type != type ||
      function->slots.count != slots)
    return false;
  VEC_EACH (slot, &function->slots)
    if (slot->slot.kind != SLOT_NUMBER && slot->slot.kind != SLOT_CHOICE &&
        slot->slot.kind != SLOT_TEXT)
      return false;
  return true;
}

/* The search makes objects in whatever way it happens on. The plainest that will do takes the place
 * of this step's, with the same text if both take one. */
static void use_plain_maker(struct sequence_trial *trial, size_t index) {
  const struct api *api = trial_api(trial);
  const struct api_function *old = trial->sequence.items[index].function;
  size_t most = is_plain_maker(old, old->result_type, old->slots.count) && old->slots.count < 2
                    ? old->slots.count
                    : 2;
  for (size_t slots = 0; old->result_type && slots < most; slots++)
    VEC_EACH (function, &api->functions) {
      if (!is_plain_maker(function, old->result_type, slots)) continue;
      sequence_t variation = sequence_copy(&trial->sequence);
      struct step plain = step_create(function), *replaced = &variation.items[index];
      if (slots && old->slots.count && function->slots.items->slot.kind == SLOT_TEXT &&
          slot_piece_size(&old->slots.items->slot) == 1)
        bytes_append(&plain.arguments->data, bytes_text(&replaced->arguments->data),
                     replaced->arguments->data.size);
      step_free(replaced);
      *replaced = plain;
      if (trial_adopt(trial, variation)) return;
    }
}

/* Whether a later step needs more of this one than its result. */
static bool gives_more(const sequence_t *sequence, size_t index) {
  for (size_t at = index + 1; at < sequence->count; at++)
    for (size_t i = 0; i < sequence->items[at].function->slots.count; i++) {
      const struct sequence_argument *argument = &sequence->items[at].arguments[i];
      if (argument->form == ARGUMENT_OBJECT && argument->step == index && argument->output)
        return true;
    }
  return false;
}

/* `get(key, 0)` that gives 0 does not show where that came from. */
static void vary_fallbacks(struct sequence_trial *trial) {
  trial->step = trial->sequence.count - 1;
  const struct api_function *function = trial->sequence.items[trial->step].function;
  for (trial->slot = 0; trial->slot < function->slots.count; trial->slot++) {
    const struct api_slot *slot = &function->slots.items[trial->slot];
    if (!name_has(slot->name, "default fallback") || slot->slot.kind > SLOT_CHOICE) continue;
    double real = 7.5;
    float narrow = 7.5F;
    int64_t integer = slot->slot.kind == SLOT_CHOICE ? !trial->sign : 7;
    void *value = !(slot->slot.flags & SLOT_FLOATING) ? (void *)&integer
                  : slot->slot.size == sizeof narrow  ? (void *)&narrow
                                                      : &real;
    sequence_t variation = sequence_copy(&trial->sequence);
    bytes_free(&argument_in(trial, &variation)->data);
    argument_in(trial, &variation)->data = bytes_copy(value, slot->slot.size);
    trial->sign = ANY_SIGN;
    trial_adopt(trial, variation);
  }
}

static void simplify_steps(struct sequence_trial *trial) {
  for (size_t before = SIZE_MAX; trial->sequence.count < before;) {
    before = trial->sequence.count;
    drop_steps(trial);
    use_plainer_functions(trial);
    for (size_t i = trial->sequence.count - 1; i-- > 0;)
      if (!gives_more(&trial->sequence, i)) use_plain_maker(trial, i);
    drop_steps(trial);
  }
}

static void simplify_arguments(struct sequence_trial *trial) {
  for (trial->step = 0; trial->step < trial->sequence.count; trial->step++)
    for (trial->slot = 0; trial->slot < trial->sequence.items[trial->step].function->slots.count;
         trial->slot++)
      simplify_argument(trial);
}

/* Whether its goals lie in its set-up, and its last call only changes an object so that they show.
 * The test would be named after the wrong call. */
static bool is_beside_the_point(struct sequence_trial *trial) {
  struct simplifier *simplifier = trial->simplifier;
  size_t last = trial->sequence.count - 1;
  if (!last || !sequence_step_changes(&trial->sequence, last, simplifier->run.sequence) ||
      !name_has(name_without_scopes(trial->sequence.items[last].function->name),
                "add append set") ||
      !reaches(simplifier, &(sequence_t){trial->sequence.items, last, 0}, &(goals_t){0}))
    return false;
  bool meets_all = true;
  VEC_EACH (goal, trial->goals)
    meets_all = meets_all && simplifier_passed(simplifier, &(struct test_goal){.site = goal->site});
  return meets_all;
}

/* Whether it is long or puzzling, has a doubtful call in its set-up, or needs a failure that comes
 * late, does not decide its result, or only becomes an exception. */
static bool is_contrived(struct sequence_trial *trial) {
  struct simplifier *simplifier = trial->simplifier;
  if (simplifier->failure.place && !trial->has_one_cause) return true;
  if (trial->sequence.count > EXPORT_PLAIN_STEPS) return true;
  if (sequence_is_puzzling(trial_api(trial), &trial->sequence)) return true;
  bool has_doubt = !reaches(simplifier, &trial->sequence, &(goals_t){0});
  if (simplifier->failure.place &&
      (simplifier->run.failures->summary.ordinal > EXPORT_PLAIN_ORDINAL ||
       sequence_ends_by_throwing(&trial->sequence, simplifier->run.sequence)))
    return true;
  return has_doubt || sequence_has_doubtful_setup(&trial->sequence, simplifier->run.sequence) ||
         trial->misuses || is_beside_the_point(trial);
}

/* A test would hold the library to overlooking that its output was lost, or to what it makes of
 * an object that breaks its rules. */
static bool pins_a_lapse(struct sequence_trial *trial) {
  struct simplifier *simplifier = trial->simplifier;
  bool may_hide = simplifier->failure.place && !trial->has_one_cause;
  if ((!may_hide && !trial->misuses) || !reaches(simplifier, &trial->sequence, &(goals_t){0}))
    return false;
  return (may_hide &&
          fallibles[simplifier->run.failures->summary.function].operation == OPERATION_WRITE) ||
         sequence_succeeds_by_abuse(&trial->sequence, simplifier->run.sequence);
}

struct part {
  sequence_t sequence;
  bool is_contrived;
};

/* The first `count` steps, cut down; or an empty sequence if they do not reach the goals. Mutants
 * and boundaries alone are not worth a contrived one. */
static struct part cut_down(struct simplifier *simplifier, const sequence_t *sequence, size_t count,
                            const goals_t *goals) {
  struct sequence_trial trial = {simplifier, goals, .doubts = UINT_MAX, .misuses = SIZE_MAX};
  simplifier->run_limit = simplifier->runs + EXPORT_SIMPLIFY_RUNS;
  if (!trial_adopt(&trial, sequence_copy(&(sequence_t){sequence->items, count, 0})))
    return (struct part){.sequence = trial.sequence};
  /* A call that fails may do so for want of room. */
  if (trial.sign <= 0)
    trial.refits = goals_have_kills(goals) ? MUTANTS_REFIT_RUNS : EXPORT_REFIT_RUNS;
  /* Plainer arguments may let more steps go, and the other way round. */
  for (int pass = 0; pass < 2; pass++) {
    simplify_steps(&trial);
    simplify_arguments(&trial);
  }
  simplifier->run_limit = simplifier->runs + trial.sequence.count * 4 * SEQUENCE_MAX_SLOTS;
  trial.refits = 0;
  drop_steps(&trial);
  shorten_texts_together(&trial);
  use_objects_for_nulls(&trial);
  use_fitting_makers(&trial);
  use_words_for_texts(&trial);
  vary_fallbacks(&trial);
  drop_steps(&trial);
  simplifier->run_limit = simplifier->runs + SEQUENCE_MAX_SLOTS;
  restate_objects(&trial);
  simplifier->run_limit = simplifier->runs + SEQUENCE_MAX_SLOTS;
  use_index_in_range(&trial);
  bool contrived = is_contrived(&trial);
  if (sequence_uses_stale_part(&trial.sequence) || pins_a_lapse(&trial) ||
      (contrived && !goals_have_code(simplifier->options->sites.of[VARIANT_COVERAGE], goals)))
    sequence_free(&trial.sequence);
  return (struct part){trial.sequence, contrived};
}

/* Takes the sequence. */
static void add_focused(focused_sequences_t *focused, struct part part) {
  struct bytes bytes = {0};
  if (part.sequence.count) {
    sequence_encode(&part.sequence, &bytes);
    VEC_PUSH(focused, (struct focused_sequence){bytes, part.is_contrived});
  }
  sequence_free(&part.sequence);
}

/* For each goal, how many steps it takes; 0 if they do not reach it. The caller frees them. */
static size_t *steps_needed(struct simplifier *simplifier, const sequence_t *sequence,
                            const goals_t *goals) {
  size_t *needed = xcalloc(goals->count, sizeof *needed), left = goals->count;
  for (size_t count = 1; count <= sequence->count && left; count++) {
    if (!reaches(simplifier, &(sequence_t){sequence->items, count, 0}, &(goals_t){0})) continue;
    for (size_t i = 0; i < goals->count; i++)
      if (!needed[i] && simplifier_passed(simplifier, &goals->items[i])) needed[i] = count, left--;
  }
  return needed;
}

/* Later calls go first, since their tests may need the earlier ones anyway. */
static void split(struct simplifier *simplifier, const sequence_t *sequence, const goals_t *goals,
                  focused_sequences_t *focused) {
  size_t *needed = steps_needed(simplifier, sequence, goals);
  for (size_t count = sequence->count; count; count--) {
    goals_t own = {0};
    for (size_t i = 0; i < goals->count; i++)
      if (needed[i] == count) VEC_PUSH(&own, goals->items[i]);
    struct part part = own.count ? cut_down(simplifier, sequence, count, &own) : (struct part){0};
    if (part.sequence.count && !part.is_contrived && reaches(simplifier, &part.sequence, &own))
      for (size_t i = 0; i < goals->count; i++)
        if (needed[i] && simplifier_passed(simplifier, &goals->items[i])) needed[i] = 0;
    add_focused(focused, part);
    VEC_FREE(&own);
  }
  free(needed);
}

focused_sequences_t focus_sequence(struct simplifier *simplifier, const struct bytes *bytes,
                                   const goals_t *goals, bool stays_whole) {
  focused_sequences_t focused = {0};
  sequence_t sequence = {0};
  struct part whole = {0};
  if (sequence_decode(simplifier->target->input->invocation->api, bytes, &sequence)) {
    if (stays_whole) whole = cut_down(simplifier, &sequence, sequence.count, goals);
    if (whole.sequence.count && whole.sequence.count <= EXPORT_WHOLE_STEPS) {
      add_focused(&focused, whole);
    } else {
      sequence_free(&whole.sequence);
      split(simplifier, &sequence, goals, &focused);
    }
  }
  sequence_free(&sequence);
  return focused;
}
