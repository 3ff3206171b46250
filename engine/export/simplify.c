#include "engine/export/simplify.h"

#include "engine/export/mutants/oracle.h"
#include "support/process.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

void simplifier_free(struct simplifier *simplifier) { bytes_free(&simplifier->bytes); }

static void run_bytes(struct simplifier *simplifier) {
  simplifier->run =
      executor_run(simplifier->executor, simplifier->target, MODE_COVERAGE, &simplifier->bytes,
                   (struct run_options){simplifier->in_place ? BATCH_IN_PLACE : 0, .tight = true,
                                        .failure = simplifier->failure});
}

static bool has_met(const struct run *run, uint32_t site) {
  for (uint32_t i = 0; i < run->hit_count; i++)
    if (run->hits[i].site == site) return true;
  for (uint32_t i = 0; i < run->mutant_count + run->boundary_count; i++)
    if (run_switch_at(run, i) == site) return true;
  return false;
}

/* The runs with mutants overwrite what the last one left, so that is made again. */
static bool has_goals(struct simplifier *simplifier, const goals_t *goals) {
  VEC_EACH (goal, goals)
    if (!has_met(&simplifier->run, goal->site)) return false;
  if (!goals_have_kills(goals)) return true;
  struct oracle *oracle = oracle_open(
      simplifier->options,
      (struct target_candidate){simplifier->target, &simplifier->bytes, simplifier->failure}, 0);
  bool has_all = true;
  VEC_EACH (goal, goals)
    has_all = has_all && (!goal->aim || oracle_confirms(oracle, *goal));
  oracle_close(oracle);
  run_bytes(simplifier);
  return has_all;
}

bool simplifier_passed(struct simplifier *simplifier, const struct test_goal *goal) {
  return has_goals(simplifier, &(goals_t){(struct test_goal *)goal, 1, 0});
}

bool simplifier_reaches(struct simplifier *simplifier, const struct bytes *bytes,
                        const goals_t *goals) {
  simplifier->runs++;
  simplifier->bytes.size = 0;
  bytes_append(&simplifier->bytes, bytes_text(bytes), bytes->size);
  run_bytes(simplifier);
  const struct run *run = &simplifier->run;
  return outcome_is_normal(run->result.outcome) && !run->result.breach &&
         (!simplifier->failure.place || run->failures->summary.has_happened) &&
         has_goals(simplifier, goals);
}

struct allowance {
  struct simplifier *simplifier;
  size_t run_limit;
  bool (*holds)(void *context, const struct bytes *variation);
  void *context;
};

static bool is_allowed(void *context) {
  const struct allowance *allowance = context;
  return allowance->simplifier->runs < allowance->run_limit && !process_interrupted();
}

static bool allowed_holds(void *context, const struct bytes *variation) {
  const struct allowance *allowance = context;
  return allowance->holds(allowance->context, variation);
}

static int is_filler(int byte) {
  return (byte >= 'a' && byte <= 'e') || isdigit(byte) || byte == ' ';
}

void simplify_data(struct simplifier *simplifier, struct bytes *data, size_t element,
                   bool (*holds)(void *context, const struct bytes *variation), void *context) {
  struct allowance allowance = {
      simplifier, MIN(simplifier->run_limit, simplifier->runs + EXPORT_SIMPLIFY_DATA_RUNS), holds,
      context};
  struct shrinker shrinker = {data, allowed_holds, is_allowed, &allowance};
  if (element == 1) shrink_brackets(&shrinker);
  for (size_t before = SIZE_MAX; data->size < before;) {
    before = data->size;
    shrink_pieces(&shrinker, element);
  }
  if (element != 1) return;
  shrink_words(&shrinker);
  shrink_spans(&shrinker);
  shrink_alphabet(&shrinker, isprint, "a1 ");
  shrink_alphabet(&shrinker, is_filler, "a1");
}

void simplify_number(struct bytes *data, size_t size, bool is_floating,
                     bool (*holds)(void *context, const struct bytes *variation), void *context) {
  /* 0 comes late: it hides a wrong sum or product. */
  static const int64_t integers[] = {1, 2, 0, -1, 3, 10, 100, 1000, 100000, -100000};
  static const double reals[] = {1.5, 1, 0, -1.5, 0.1, 1e10, -1e10, 1e-10, 1e100, -1e100};
  for (size_t i = 0; i < COUNT_OF(integers) && size <= sizeof *integers; i++) {
    float narrow = (float)reals[i];
    const void *number = !is_floating            ? (const void *)&integers[i]
                         : size == sizeof narrow ? (const void *)&narrow
                                                 : &reals[i];
    struct bytes plainer = bytes_copy(number, size);
    bool is_done = bytes_equal(&plainer, data) || holds(context, &plainer);
    bytes_free(is_done ? data : &plainer);
    if (!is_done) continue;
    *data = plainer;
    return;
  }
}

struct input_trial {
  struct simplifier *simplifier;
  const goals_t *goals;
  bool ends_well;
};

static bool input_holds(void *context, const struct bytes *variation) {
  struct input_trial *trial = context;
  struct simplifier *simplifier = trial->simplifier;
  struct bytes fitted = bytes_copy(bytes_text(variation), variation->size);
  bool holds = input_fit(simplifier->target->input, &fitted) && bytes_equal(&fitted, variation) &&
               simplifier_reaches(simplifier, variation, trial->goals) &&
               (!trial->ends_well || run_ends_well(simplifier->target, &simplifier->run));
  if (holds) trial->ends_well = run_ends_well(simplifier->target, &simplifier->run);
  bytes_free(&fitted);
  return holds;
}

/* An input that is valid but for one thing shows which check refuses it, where a short one would be
 * refused by the next check too. So as much as can be of the original's end is put back, and then
 * its single bytes. False if no part of its end can be. */
static bool restore_original(struct input_trial *trial, struct bytes *data) {
  const struct input *input = trial->simplifier->target->input;
  const struct bytes *original = &input->original;
  bool is_restored = false;
  for (size_t kept = 0; !is_restored && kept < original->size && kept <= data->size;
       kept += input->format.element_size) {
    struct bytes mixed = bytes_copy(original->data, original->size);
    memcpy(mixed.data, data->data, kept);
    is_restored = input_holds(trial, &mixed);
    bytes_free(is_restored ? data : &mixed);
    if (is_restored) *data = mixed;
  }
  for (size_t at = 0; is_restored && at < data->size; at++) {
    uint8_t own = data->data[at];
    const uint8_t others[] = {original->data[at], 'a', '1'};
    size_t count = own == *others ? 0 : isprint(own) || !isprint(*others) ? 1 : COUNT_OF(others);
    for (size_t i = 0; i < count && data->data[at] == own; i++) {
      data->data[at] = others[i];
      if (!input_holds(trial, data)) data->data[at] = own;
    }
  }
  return is_restored;
}

struct bytes simplify_input(struct simplifier *simplifier, const struct bytes *bytes,
                            const goals_t *goals) {
  const struct input *input = simplifier->target->input;
  struct input_trial trial = {simplifier, .goals = goals};
  struct bytes data = bytes_copy(bytes_text(bytes), bytes->size);
  if (!input_holds(&trial, &data) || !data.size) return data;
  if (input->kind->is_number)
    simplify_number(&data, data.size, false, input_holds, &trial);
  else if (input->original.size > EXPORT_RESTORED_BYTES || !restore_original(&trial, &data))
    simplify_data(simplifier, &data, input->format.element_size, input_holds, &trial);
  return data;
}
