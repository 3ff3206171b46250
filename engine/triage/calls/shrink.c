#include "engine/triage/calls/shrink.h"

#include "engine/triage/calls/numbers.h"
#include "support/process.h"
#include "support/shrink.h"
#include "support/tuning.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

static unsigned doubts_in(const struct trial *trial, const struct sequence_log *log) {
  struct sanitizer_report report = {.fault_class = trial->fault->fault_class};
  return misuse_doubts(&(struct call_evidence){.log = log, .report = &report}, 0);
}

/* Takes the variation, and makes it the trial's sequence if it shows the fault with no new doubt.
 */
static bool adopt(struct trial *trial, sequence_t variation) {
  bool good = trial->shows(trial, &variation) &&
              !(doubts_in(trial, &trial->last_log) & ~doubts_in(trial, &trial->log));
  /* UBSan lets a run go on. A call that only prevents a later assertion is part of proper use. */
  bool is_refused = misuse_is_refused(&trial->subject.run.observation.reports);
  good &= trial->is_refused || !is_refused;
  sequence_free(good ? &trial->sequence : &variation);
  if (!good) return false;
  trial->sequence = variation;
  trial->log = trial->last_log;
  trial->is_refused = is_refused;
  return true;
}

static void drop_idle_steps(struct trial *trial) {
  sequence_t busy = sequence_copy(&trial->sequence);
  for (size_t i = busy.count; i-- > 0;)
    if (i >= trial->log.step_count || trial->log.steps[i].end == STEP_PASSED_OVER)
      sequence_remove(&busy, i);
  if (busy.count < trial->sequence.count)
    adopt(trial, busy);
  else
    sequence_free(&busy);
}

/* Some steps can go only together, such as a push and a pop. */
static bool drop_steps(struct trial *trial, size_t together, size_t run_limit) {
  size_t before = trial->sequence.count;
  for (size_t end = before; end >= together && trial->runs < run_limit; end--) {
    if (end > trial->sequence.count) continue;
    sequence_t shorter = sequence_copy(&trial->sequence);
    for (size_t i = 1; i <= together; i++)
      sequence_remove(&shorter, end - i);
    adopt(trial, shorter);
  }
  return trial->sequence.count < before;
}

static void drop_all_steps(struct trial *trial) {
  size_t run_limit = trial->runs + STEP_RUNS;
  drop_idle_steps(trial);
  while (drop_steps(trial, 1, run_limit) || drop_steps(trial, 2, run_limit))
    drop_idle_steps(trial);
}

/* The earliest object that will do replaces a null, or a later one, whose steps may then go. */
static void use_earlier_object(struct trial *trial, struct argument_place place) {
  const struct sequence_argument *argument = trial_argument(trial, place);
  size_t end = argument->form == ARGUMENT_OBJECT ? argument->step : place.step;
  uint16_t wanted = trial_slot(trial, place)->slot.type;
  for (size_t step = 0; step < end; step++) {
    const struct api_function *maker = trial->sequence.items[step].function;
    for (unsigned output = 0; output <= maker->slots.count; output++) {
      uint16_t type = api_output_type(maker, output);
      if (type == NO_TYPE || !api_converts(trial->api, type, wanted)) continue;
      sequence_t variation = sequence_copy(&trial->sequence);
      struct sequence_argument *changed = &variation.items[place.step].arguments[place.slot];
      *changed = (struct sequence_argument){ARGUMENT_OBJECT, step, output, changed->data};
      if (adopt(trial, variation)) return;
    }
  }
}

static void use_first_choice(struct trial *trial, struct argument_place place) {
  const struct slot *slot = &trial_slot(trial, place)->slot;
  if (slot->value_count)
    adopt(trial,
          trial_vary(trial, place, bytes_copy(slot->values, MIN(slot->size, sizeof(int64_t)))));
}

/* Bisects, first over the exponent, to the least bound on the numbers that keeps the fault. */
static void bring_near_zero(struct trial *trial, struct argument_place place,
                            struct number_type type) {
  number_t furthest = fabsl(number_furthest(type, &trial_argument(trial, place)->data));
  number_t good = fminl(furthest, ldexpl(1, 64)), bad = 0;
  if (furthest <= PLAIN_NUMBER) return;
  for (number_t bound = 1; good - bad > 1 && (good <= 2 * bad ? good < INT16_MAX : true);) {
    struct bytes data = number_clamp(type, &trial_argument(trial, place)->data, bound);
    *(adopt(trial, trial_vary(trial, place, data)) ? &good : &bad) = bound;
    bound = floorl(good > 4 * bad ? sqrtl(good * fmaxl(bad, 1)) : (good + bad) / 2);
  }
}

static void simplify(struct trial *trial, struct argument_place place) {
  const struct slot *slot = &trial_slot(trial, place)->slot;
  const struct sequence_argument *argument = trial_argument(trial, place);
  struct number_type type = number_type_of(slot, argument);
  if (slot->kind == SLOT_OBJECT) {
    if (argument->form != ARGUMENT_DATA) use_earlier_object(trial, place);
  } else if (argument->form != ARGUMENT_DATA || slot->flags & SLOT_UNUSUAL ||
             (slot->kind == SLOT_CALLBACK && argument->data.size)) {
    if (!adopt(trial, trial_vary(trial, place, (struct bytes){0})) && type.size)
      bring_near_zero(trial, place, type);
  } else if (slot->kind == SLOT_CHOICE) {
    use_first_choice(trial, place);
  } else if (type.size) {
    bring_near_zero(trial, place, type);
  }
}

/* The data of one argument, and what shrinking it may cost. */
struct data_trial {
  struct trial *trial;
  struct argument_place place;
  size_t run_limit;
  double deadline;
};

static bool is_allowed(void *context) {
  const struct data_trial *data = context;
  return data->trial->runs < data->run_limit && clock_seconds() < data->deadline;
}

static bool adopt_data(void *context, const struct bytes *variation) {
  const struct data_trial *data = context;
  return adopt(data->trial, trial_vary(data->trial, data->place,
                                       bytes_copy(bytes_text(variation), variation->size)));
}

static void shrink_data(struct trial *trial, double deadline) {
  enum fault_class fault = trial->fault->fault_class;
  bool is_slow = fault == FAULT_CLASS_LEAK || fault == FAULT_CLASS_RECURSION;
  /* Most data plays no part at all, and that goes first. */
  TRIAL_EACH_ARGUMENT (place, trial)
    if (slot_piece_size(&trial_slot(trial, place)->slot) &&
        trial_argument(trial, place)->data.size &&
        trial_argument(trial, place)->form == ARGUMENT_DATA)
      adopt(trial, trial_vary(trial, place, (struct bytes){0}));
  TRIAL_EACH_ARGUMENT (place, trial) {
    const struct slot *slot = &trial_slot(trial, place)->slot;
    if (!slot_piece_size(slot) || trial_argument(trial, place)->form != ARGUMENT_DATA) continue;
    struct data_trial context = {trial, place, trial->runs + (is_slow ? SLOW_DATA_RUNS : DATA_RUNS),
                                 deadline};
    const struct bytes *given = &trial_argument(trial, place)->data;
    struct bytes data = bytes_copy(bytes_text(given), given->size);
    struct shrinker shrinker = {&data, adopt_data, is_allowed, &context};
    if (slot_piece_size(slot) == 1) shrink_brackets(&shrinker);
    shrink_pieces(&shrinker, slot_piece_size(slot));
    if (data.size <= PLAIN_BYTES &&
        (slot->kind == SLOT_TEXT || (slot->kind == SLOT_ARRAY && slot->size == 1)))
      shrink_alphabet(&shrinker, isprint, "a");
    bytes_free(&data);
  }
}

void shrink_sequence(struct trial *trial, double deadline) {
  drop_all_steps(trial);
  shrink_data(trial, deadline);
  TRIAL_EACH_ARGUMENT (place, trial)
    simplify(trial, place);
  drop_all_steps(trial);
}
