#include "engine/triage/calls/cycles.h"

#include "support/table.h"

/* The bits of a hit count from which a function has been entered for both objects, and again. */
enum { THRICE = 1 << 2 };

struct experiment {
  struct trial *trial;
  sequence_t cyclic, open; /* the calls before the last; and the same, less those that close it */
  struct table passed;     /* the sites of the first */
};

/* Runs the calls and then the step. False unless that returns. */
static bool run_after(struct trial *trial, sequence_t *sequence, const struct step *step,
                      struct run *run, uint64_t *result) {
  VEC_PUSH(sequence, *step);
  *run = trial_run(trial, sequence, MODE_COVERAGE);
  size_t last = --sequence->count;
  if (run->result.outcome != OUTCOME_ENDED || !run->sequence || run->sequence->step_count <= last)
    return false;
  uint8_t end = run->sequence->steps[last].end;
  *result = end == STEP_THREW ? UINT64_MAX : run->sequence->steps[last].result;
  return end >= STEP_RETURNED;
}

static bool goes_round(const struct experiment *experiment, const struct run *run) {
  const struct sites *sites = experiment->trial->options->sites.of[VARIANT_COVERAGE];
  for (uint32_t i = 0; i < run->hit_count; i++)
    if (run->hits[i].bit >= THRICE && !table_get(&experiment->passed, run->hits[i].site) &&
        sites_at(sites, run->hits[i].site)->kind == SITE_ENTRY)
      return true;
  return false;
}

static bool rejects(struct experiment *experiment, const struct step *step) {
  struct run run;
  uint64_t result = 0, usual = 0;
  return run_after(experiment->trial, &experiment->cyclic, step, &run, &result) &&
         (int64_t)result <= 0 && goes_round(experiment, &run) &&
         run_after(experiment->trial, &experiment->open, step, &run, &usual) &&
         (int64_t)usual > (int64_t)result;
}

static bool any_rejects(struct experiment *experiment, struct sequence_argument object) {
  const struct api *api = experiment->trial->api;
  uint16_t type = api_output_type(experiment->cyclic.items[object.step].function, object.output);
  bool any = false;
  VEC_EACH (function, &api->functions) {
    struct step step;
    if (any || !step_create_on(api, function, type, object, &step)) continue;
    any = rejects(experiment, &step);
    step_free(&step);
  }
  return any;
}

bool cycles_are_expected(struct trial *trial) {
  size_t last = trial->sequence.count - 1, closing = 0;
  while (closing < last && !(trial->log.steps[closing].effects & STEP_CLOSES_CYCLE))
    closing++;
  struct experiment experiment = {trial, trial_without(trial, last),
                                  .open = trial_without(trial, last)};
  while (experiment.open.count > closing)
    sequence_remove(&experiment.open, experiment.open.count - 1);
  struct run run = trial_run(trial, &experiment.cyclic, MODE_COVERAGE);
  for (uint32_t i = 0; i < run.hit_count; i++)
    table_add(&experiment.passed, run.hits[i].site);
  const struct step *step = &trial->sequence.items[closing];
  bool is_expected = false;
  for (size_t i = 0; closing < last && !is_expected && i < step->function->slots.count; i++)
    is_expected = step_passes_object(step, i) && any_rejects(&experiment, step->arguments[i]);
  sequence_free(&experiment.cyclic);
  sequence_free(&experiment.open);
  table_free(&experiment.passed);
  return is_expected;
}
