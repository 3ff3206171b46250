#include "engine/compare/differences.h"

#include "engine/api/print.h"
#include "engine/compare/describe.h"
#include "engine/compare/shrink.h"
#include "engine/execute/whole_runs.h"
#include "support/hash.h"
#include "support/process.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct settling {
  const struct comparer *comparer;
  struct compared_runs compared, again;
  shown_differences_t shown;
  hunk_set_t explained; /* the hunks that those are blamed on */
  bool has_unplaced;    /* one of them reaches none, as when a macro or a table has changed */
  struct table noise;   /* the keys that did not repeat */
};

/* One that reaches few hunks tells most surely which is its cause. */
static int plainest_first(const void *a, const void *b) {
  const struct suspect *x = a, *y = b;
  int hunks = (x->hunks ? __builtin_popcountll(x->hunks) : 65) -
              (y->hunks ? __builtin_popcountll(y->hunks) : 65);
  if (hunks) return hunks;
  if (x->calls != y->calls) return x->calls < y->calls ? -1 : 1;
  if (x->bytes.size != y->bytes.size) return x->bytes.size < y->bytes.size ? -1 : 1;
  return (x->key > y->key) - (x->key < y->key);
}

static bool has_own_cause(const struct settling *job, hunk_set_t hunks) {
  if (!hunks && !job->has_unplaced) hunks = hunks_all(&job->comparer->hunks);
  return !job->shown.count ||
         (hunks & ~job->explained && job->shown.count < job->comparer->hunks.all.count);
}

static double deadline_in(const struct comparer *comparer, double seconds) {
  return comparer->executors->sandbox->limits.repeatable ? INFINITY : clock_seconds() + seconds;
}

/* An order that depends on a random seed may agree with its control by chance, but not so often. */
static bool repeats(struct settling *job, struct compared_program program,
                    struct divergence divergence) {
  double deadline = deadline_in(job->comparer, COMPARE_REPEAT_SECONDS);
  for (int revision = 0; revision < REVISION_COUNT; revision++)
    job->again.controls[revision] = job->compared.runs[revision];
  bool does = true;
  for (int i = 0; does && i < COMPARE_REPEATS && (!i || clock_seconds() < deadline); i++) {
    comparer_run(job->comparer, program, &job->again);
    job->again.has_controls = true;
    does = outcomes_diverge(&job->again, (struct key_filter){.only = divergence.key}).key;
  }
  memset(job->again.controls, 0, sizeof job->again.controls);
  return does;
}

static char *print_calls(const struct suspect *suspect, const struct outcomes *outcomes,
                         size_t call) {
  const struct api *api = suspect->target->input->invocation->api;
  sequence_t sequence = {0};
  sequence_decode(api, &suspect->bytes, &sequence);
  while (sequence.count > outcomes->calls.items[call].step + (size_t)1)
    sequence_remove(&sequence, sequence.count - 1);
  char *text = sequence_print_run(api, &sequence, &outcomes->steps);
  sequence_free(&sequence);
  return text;
}

/* With no sign of which it is, a difference has a place only if one hunk is left. */
static const struct hunk *place_of(const struct settling *job, hunk_set_t blamed) {
  const struct hunks *hunks = &job->comparer->hunks;
  hunk_set_t left = (blamed ? blamed : hunks_all(hunks)) & ~job->explained;
  return blamed || !(left & (left - 1)) ? hunks_first(hunks, left) : NULL;
}

static struct difference describe(const struct settling *job, const struct suspect *suspect,
                                  struct divergence divergence) {
  const struct observables *observables = &job->comparer->observables;
  const struct outcomes *today = &job->compared.runs[REVISION_TODAY];
  const struct input *input = suspect->target->input;
  const struct hunk *hunk = place_of(job, suspect->hunks);
  struct difference difference = {
      .function = describe_callee(observables, today->calls.items[divergence.call].callee),
      .call = describe_call(observables, today, divergence.call),
      .before = describe_outcome(observables, &job->compared, REVISION_BASE, divergence),
      .after = describe_outcome(observables, &job->compared, REVISION_TODAY, divergence),
      .place = {.file = hunk ? xstrdup(hunk->path) : NULL, .line = hunk ? hunk->first : 0},
      .input = bytes_copy(suspect->bytes.data, suspect->bytes.size)};
  if (input->kind->is_sequence) {
    difference.calls = print_calls(suspect, today, divergence.call);
  } else {
    difference.test = xstrdup(invocation_test_shown(input->invocation));
    if (!bytes_equal(&suspect->bytes, &input->original)) difference.origin = xstrdup(input->origin);
  }
  uint64_t id = hunk ? hash_text(hunk->path, hunk->first) : 0;
  snprintf(difference.id, sizeof difference.id, "%08" PRIx32, (uint32_t)hash_number(id, 0));
  return difference;
}

static hunk_set_t hunks_up_to(struct settling *job, const struct suspect *suspect, size_t calls) {
  if (!calls) return 0;
  struct compared_program program = {suspect->target, &suspect->bytes, .max_calls = calls};
  struct run run = comparer_run(job->comparer, program, &job->again);
  return hunks_reached(&job->comparer->hunks, &run);
}

/* A program passes other hunks as it makes its objects. The likely cause is among those that it
 * reaches last. */
static hunk_set_t hunks_to_blame(struct settling *job, const struct suspect *suspect) {
  if (job->comparer->hunks.all.count < 2) return suspect->hunks;
  hunk_set_t all = hunks_up_to(job, suspect, suspect->calls), earlier = 0;
  for (size_t least = 0, most = suspect->calls; all & (all - 1) && least + 1 < most;) {
    size_t middle = (least + most) / 2;
    hunk_set_t reached = hunks_up_to(job, suspect, middle);
    if (reached == all)
      most = middle;
    else
      least = middle, earlier = reached;
  }
  return all & ~earlier;
}

/* A run that crashes leaves no markers, and one can come to a hunk by a way that has none. */
static hunk_set_t hunks_of_callee(const struct settling *job, size_t call) {
  const struct known_function *callee = observables_function(
      &job->comparer->observables, job->compared.runs[REVISION_TODAY].calls.items[call].callee);
  return callee ? hunks_in_function(&job->comparer->hunks, callee->linkage_name) : 0;
}

static void settle(struct settling *job, struct suspect *suspect) {
  const struct comparer *comparer = job->comparer;
  if (!target_is_whole_run(suspect->target))
    suspect_shrink(comparer, suspect, deadline_in(comparer, COMPARE_SHRINK_SECONDS));
  struct compared_program program = {suspect->target, &suspect->bytes, .logs_arguments = true,
                                     .is_fresh = true};
  comparer_run(comparer, program, &job->compared);
  bool is_plain = outcomes_diverge(&job->compared, (struct key_filter){.only = suspect->key}).key;
  comparer_run_controls(comparer, program, &job->compared);
  struct divergence divergence =
      outcomes_diverge(&job->compared, (struct key_filter){.noise = &job->noise});
  program.max_calls = divergence.call + 1;
  bool is_a_fault = divergence.kind == RECORD_RETURNED && !is_plain;
  if (process_interrupted()) return; /* its runs may have been lost */
  if (!divergence.key || (!is_a_fault && !repeats(job, program, divergence))) {
    *table_at(&job->noise, divergence.key ? divergence.key : suspect->key) = COMPARE_NOISE_VERDICTS;
    return;
  }
  suspect->calls = divergence.call + 1;
  suspect->hunks = hunks_to_blame(job, suspect) ?: hunks_of_callee(job, divergence.call);
  if (!has_own_cause(job, suspect->hunks)) return;
  VEC_PUSH(&job->shown,
           (struct shown_difference){describe(job, suspect, divergence), suspect->target});
  job->explained |= suspect->hunks;
  job->has_unplaced |= !suspect->hunks;
}

shown_differences_t differences_settle(const struct comparer *comparer, suspects_t *suspects) {
  struct settling *job = xcalloc(1, sizeof *job);
  job->comparer = comparer;
  double deadline = deadline_in(comparer, COMPARE_SETTLE_SECONDS);
  VEC_SORT(suspects, plainest_first);
  VEC_EACH (suspect, suspects)
    if (has_own_cause(job, suspect->hunks) && !table_get(&job->noise, suspect->key) &&
        (!job->shown.count ||
         (clock_seconds() < deadline && has_own_cause(job, hunks_to_blame(job, suspect)))))
      settle(job, suspect);
  shown_differences_t shown = job->shown;
  compared_runs_free(&job->compared);
  compared_runs_free(&job->again);
  table_free(&job->noise);
  free(job);
  return shown;
}
