#include "engine/triage/calls/checks.h"

#include "engine/execute/trace_copy.h"
#include "engine/triage/calls/numbers.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <string.h>

struct experiment {
  struct trial *trial;
  const struct witness *witness;
  struct argument_place place;
  struct number_type type;
};

static sequence_t with_number(const struct experiment *experiment, number_t value) {
  const struct bytes *data = &trial_argument(experiment->trial, experiment->place)->data;
  return trial_vary(experiment->trial, experiment->place,
                    number_fill(experiment->type, data, value));
}

static bool is_irrelevant(const struct experiment *experiment) {
  const number_t values[] = {0, 1, number_largest(experiment->type),
                             number_smallest(experiment->type)};
  bool stays = true;
  for (size_t i = 0; stays && i < COUNT_OF(values); i++) {
    sequence_t variation = with_number(experiment, values[i]);
    stays = trial_shows(experiment->trial, &variation);
    sequence_free(&variation);
  }
  return stays;
}

/* Whether, with this value, the sequence ends cleanly. Then `run` is its run in the coverage
 * variant. */
static bool ends_cleanly(const struct experiment *experiment, number_t value, struct run *run) {
  sequence_t variation = with_number(experiment, value);
  *run = trial_run(experiment->trial, &variation, MODE_COVERAGE);
  bool clean = run->result.outcome <= OUTCOME_EXITED &&
               !trial_shows(experiment->trial, &variation) && trial_was_clean(experiment->trial);
  if (clean) *run = trial_run(experiment->trial, &variation, MODE_COVERAGE);
  sequence_free(&variation);
  return clean;
}

static bool turns_extremes_away(const struct experiment *experiment) {
  const struct bytes *data = &trial_argument(experiment->trial, experiment->place)->data;
  number_t own = number_furthest(experiment->type, data), large = number_largest(experiment->type);
  const number_t values[] = {large, own < LARGE_NUMBER ? LARGE_NUMBER : large / 2,
                             number_smallest(experiment->type)};
  struct run run;
  for (size_t i = 0; i < COUNT_OF(values); i++)
    if (values[i] != 0 && (!ends_cleanly(experiment, values[i], &run) ||
                           witness_passes_line(experiment->witness, &run)))
      return false;
  return true;
}

struct byte_range {
  size_t start, end;
  bool is_read;
};

static struct byte_range range_of(const sequence_t *sequence, struct argument_place place) {
  size_t at = 1; /* after SEQUENCE_FORMAT */
  for (size_t i = 0;; i++) {
    const struct step *step = &sequence->items[i];
    at += sizeof(struct step_header);
    for (size_t slot = 0; slot < step->function->slots.count; slot++) {
      at += sizeof(struct argument_header);
      size_t size = step->arguments[slot].data.size;
      if (i == place.step && slot == place.slot) return (struct byte_range){at, at + size, false};
      at += size;
    }
  }
}

static void note_if_read(const struct node *input, void *context) {
  struct byte_range *range = context;
  range->is_read |= input->arg[0] < range->end && input->arg[0] + input->width / 8U > range->start;
}

static uint64_t line_key(const struct site_info *site) { return hash_text(site->file, site->line); }

/* The lines at which the library compares the number, on its way to the fault. */
static struct table lines_that_compare(const struct experiment *experiment) {
  struct trial *trial = experiment->trial;
  struct bytes own = bytes_copy(bytes_text(&trial_argument(trial, experiment->place)->data),
                                trial_argument(trial, experiment->place)->data.size);
  if (own.size < experiment->type.size) bytes_resize(&own, experiment->type.size);
  sequence_t whole = trial_vary(trial, experiment->place, own);
  struct byte_range range = range_of(&whole, experiment->place);
  struct run run = trial_run(trial, &whole, MODE_TRACED);
  struct trace_copy trace = {0};
  trace_copy_load(&trace, run.trace, INPUT_MAX_BYTES);
  struct table lines = {0};
  VEC_EACH (branch, &trace.branches) {
    const struct site_info *site =
        sites_at(trial->options->sites.of[VARIANT_INSTRUMENTED], branch->site);
    if (!site || branch->in_test || branch->kind > BRANCH_OPTION) continue;
    range.is_read = false;
    trace_visit_inputs(&trace, branch->label, MAX_NODES_PER_BRANCH, note_if_read, &range);
    if (range.is_read) table_add(&lines, line_key(site));
  }
  trace_copy_free(&trace);
  sequence_free(&whole);
  return lines;
}

/* Whether the number's step threw in the last run, or gave another result than in the witness. */
static bool step_failed(const struct experiment *experiment) {
  const struct witness *witness = experiment->witness;
  const struct sequence_log *log = &experiment->trial->last_log;
  size_t step = experiment->place.step;
  if (log->steps[step].end == STEP_THREW) return true;
  if (log->steps[step].end != STEP_RETURNED || witness->dropped_step <= step) return false;
  uint64_t result = log->steps[step].result, usual = witness->log.steps[step].result;
  bool is_address = usual > UINT32_MAX && (int64_t)usual > 0;
  return is_address ? !result : result != usual;
}

/* The end of a loop is a comparison too, but one that the witness also comes to. */
static bool has_failing_comparison(const struct experiment *experiment) {
  const struct sites *sites = experiment->trial->options->sites.of[VARIANT_COVERAGE];
  const number_t values[] = {number_largest(experiment->type), number_smallest(experiment->type)};
  struct table lines = lines_that_compare(experiment);
  bool fails = false;
  for (size_t i = 0; !fails && lines.count && i < COUNT_OF(values); i++) {
    struct run run;
    if (values[i] == 0 || !ends_cleanly(experiment, values[i], &run) || !step_failed(experiment))
      continue;
    for (uint32_t hit = 0; hit < run.hit_count; hit++)
      fails |= !table_get(&experiment->witness->sites, run.hits[hit].site) &&
               table_get(&lines, line_key(sites_at(sites, run.hits[hit].site)));
  }
  table_free(&lines);
  return fails;
}

enum number_role checks_role_of(struct trial *trial, const struct witness *witness,
                                struct argument_place place) {
  struct experiment experiment = {
      trial, witness, place,
      number_type_of(&trial_slot(trial, place)->slot, trial_argument(trial, place))};
  if (!experiment.type.size || is_irrelevant(&experiment)) return NUMBER_IRRELEVANT;
  return turns_extremes_away(&experiment) ||
                 (witness->is_found && has_failing_comparison(&experiment))
             ? NUMBER_CHECKED
             : NUMBER_UNCHECKED;
}
