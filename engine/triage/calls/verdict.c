#include "engine/triage/calls/verdict.h"

#include "engine/api/print.h"
#include "engine/triage/calls/checks.h"
#include "engine/triage/calls/cycles.h"
#include "engine/triage/calls/formats.h"
#include "engine/triage/calls/numbers.h"
#include "engine/triage/calls/shrink.h"
#include "engine/triage/leaks.h"
#include "support/deadline.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"
#include "support/tuning.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* What the trial's numbers say of its fault. */
struct number_verdict {
  bool is_misuse, has_unchecked;
  struct argument_place unchecked; /* the last such number */
};

static struct number_verdict weigh_numbers(struct trial *trial, const struct witness *witness,
                                           bool overruns_text) {
  struct number_verdict verdict = {0};
  TRIAL_EACH_ARGUMENT (place, trial) {
    enum number_role role = checks_role_of(trial, witness, place);
    if (role == NUMBER_IRRELEVANT) continue;
    const struct sequence_argument *argument = trial_argument(trial, place);
    struct number_type type = number_type_of(&trial_slot(trial, place)->slot, argument);
    bool is_huge = fabsl(number_furthest(type, &argument->data)) >= HUGE_NUMBER;
    /* A number that leads past the end of a text is its length, or an offset into it. */
    verdict.is_misuse |= (is_huge && trial->fault->fault_class == FAULT_CLASS_ARITHMETIC) ||
                         overruns_text || trial->fault->fault_class == FAULT_CLASS_RECURSION ||
                         trial->fault->fault_class == FAULT_CLASS_MEMORY_LIMIT;
    if (role != NUMBER_UNCHECKED) continue;
    verdict.has_unchecked = true;
    verdict.unchecked = place;
  }
  return verdict;
}

static bool is_called_directly(const struct trial *trial, const char *symbol) {
  VEC_EACH (step, &trial->sequence)
    if (step->function->symbol && strcmp(step->function->symbol, symbol) == 0) return true;
  return false;
}

/* Such as a pop from an empty stack, which has returned long before its result is followed. */
static bool crashes_after_disabled_assertion(struct trial *trial) {
  if (trial->fault->fault_class != FAULT_CLASS_SIGNAL) return false;
  struct run run = trial_run(trial, &trial->sequence, MODE_COVERAGE);
  bool passes_null = misuse_passes_null(&trial->sequence);
  for (uint32_t i = 0; i < run.hit_count; i++) {
    const struct site_info *site =
        sites_at(trial->options->sites.of[VARIANT_COVERAGE], run.hits[i].site);
    struct symbol top = {.linkage_name = site->function,
                         .file = site->file,
                         .line = site->line + ASSERTION_LINES,
                         .function_line = site->line};
    if (site->kind == SITE_ENTRY && site->role == ROLE_LIBRARY &&
        stack_frame_skips_assertion(trial->options, &top,
                                    passes_null || !is_called_directly(trial, site->function)))
      return true;
  }
  return false;
}

static bool repeats(struct trial *trial) {
  for (int i = 0; i < CONFIRM_REPEATS; i++)
    if (!trial_shows(trial, &trial->sequence)) return false;
  return true;
}

/* The faults of the trial's own sequence, which was the last to run. A leak is placed only now. */
static faults_t faults_shown(const struct trial *trial) {
  if (trial->fault->fault_class == FAULT_CLASS_LEAK)
    return leaks_in_calls(&trial->subject, trial->subject.run.program.call_count);
  faults_t faults = {0};
  subject_add_report(&trial->subject, trial->report, &faults);
  return faults;
}

/* The source of the calls takes the place of the driver's frames. */
static void drop_driver_frames(const struct trial *trial, struct finding *finding) {
  frames_t stack = stack_resolve(trial->options, &trial->report->stack);
  stack_drop_callers(&stack, &finding->stack);
  VEC_FREE(&stack);
}

static void pass_verdict(const struct trial *trial, enum doubt doubt,
                         const struct number_verdict *numbers, struct fault *fault) {
  struct finding *finding = &fault->finding;
  fault->doubt = doubt;
  finding->status = doubt ? FINDING_UNCONFIRMED : FINDING_CONFIRMED;
  finding->cause = CAUSE_CALLS;
  drop_driver_frames(trial, finding);
  finding->calls = sequence_print_run(trial->api, &trial->sequence, &trial->log);
  if (doubt != DOUBT_UNCHECKED_NUMBER) return;
  fault->unchecked_by = trial->sequence.items[numbers->unchecked.step].function->name;
  finding->doubt = xformat("it needs a value of %s that %s does not check, and may not allow",
                           text_or(trial_slot(trial, numbers->unchecked)->name, "a number"),
                           fault->unchecked_by);
}

static faults_t judge(struct trial *trial) {
  if (formats_explain_fault(trial)) return (faults_t){0};
  struct call_evidence evidence = trial_evidence(trial);
  if (misuse_remains(&evidence)) return (faults_t){0};
  bool has_cycle = misuse_closes_cycle(&evidence);
  bool is_huge = trial->fault->fault_class == FAULT_CLASS_MEMORY_LIMIT;
  bool is_leak = trial->fault->fault_class == FAULT_CLASS_LEAK;
  bool overruns_text = misuse_overruns_text(&evidence);
  bool follows_release = misuse_follows_release(&evidence);
  bool follows_joining = misuse_follows_joining(&evidence);
  const struct sanitizer_report *report = evidence.report;
  bool passes_empty_text = overruns_text && report->object_end - report->object_start == 1 &&
                           report->address >= report->object_start;
  faults_t faults = faults_shown(trial);
  if (!faults.count) return faults;
  struct witness witness = witness_find(trial);
  struct number_verdict numbers = weigh_numbers(trial, &witness, overruns_text);
  enum doubt doubt = numbers.has_unchecked                ? DOUBT_UNCHECKED_NUMBER
                     : follows_release                    ? DOUBT_AFTER_RELEASE
                     : follows_joining                    ? DOUBT_JOINED_OBJECTS
                     : passes_empty_text                  ? DOUBT_EMPTY_TEXT
                     : has_cycle                          ? DOUBT_CYCLE
                     : is_huge                            ? DOUBT_HUGE_ALLOCATION
                     : !witness.passes_nearby && !is_leak ? DOUBT_NEVER_PASSES
                                                          : DOUBT_NONE;
  witness_free(&witness);
  if (numbers.is_misuse || crashes_after_disabled_assertion(trial) ||
      (has_cycle && !cycles_are_expected(trial)) || !repeats(trial))
    faults_free(&faults);
  VEC_EACH (fault, &faults)
    pass_verdict(trial, doubt, &numbers, fault);
  return faults;
}

faults_t verdict_reach_one(const struct triage_options *options, const struct fault *pending,
                           double deadline) {
  struct trial *trial = xcalloc(1, sizeof *trial);
  faults_t faults = {0};
  if (trial_start(trial, options, pending)) {
    shrink_sequence(trial, deadline);
    if (trial_shows(trial, &trial->sequence)) faults = judge(trial);
  }
  if (deadline_passed()) faults_free(&faults); /* its runs may have been lost */
  trial_free(trial);
  free(trial);
  return faults;
}

/* The pending faults with one id, most promising first. */
struct docket {
  const struct fault *first;
  size_t count;
  faults_t outcome;
  bool was_tried;
};

struct session {
  const struct triage_options *options;
  VEC(struct docket) dockets;
  double deadline;
};

static bool has_confirmed(const faults_t *faults, const char *id) {
  VEC_EACH (fault, faults)
    if (fault->doubt == DOUBT_NONE && (!id || strcmp(fault->finding.id, id) == 0)) return true;
  return false;
}

/* How many of that id have been tried; or SIZE_MAX if it is confirmed. */
static size_t count_tries(const faults_t *faults, const char *id) {
  size_t count = 0;
  VEC_EACH (fault, faults) {
    if (strcmp(fault->finding.id, id) != 0) continue;
    if (!fault->pending.is_pending && fault->doubt == DOUBT_NONE) return SIZE_MAX;
    count += fault->pending.was_tried;
  }
  return count;
}

bool verdict_take_next(faults_t *faults, struct fault *copy) {
  struct fault *best = NULL;
  size_t least = SIZE_MAX;
  VEC_EACH (fault, faults) {
    const struct pending *pending = &fault->pending;
    if (!pending->is_pending || pending->was_tried || fault->fault_class == FAULT_CLASS_PROPERTY)
      continue;
    size_t tries = count_tries(faults, fault->finding.id);
    if (tries < least || (best && tries == least && pending_compare(pending, &best->pending) < 0))
      best = fault, least = tries;
  }
  if (!best) return false;
  best->pending.was_tried = true;
  const struct finding *finding = &best->finding;
  *copy = *best;
  copy->finding = (struct finding){.after = bytes_copy(finding->after.data, finding->after.size)};
  memcpy(copy->finding.id, finding->id, sizeof finding->id);
  return true;
}

void verdict_merge(faults_t *faults, const char *id, faults_t outcome) {
  VEC_EACH (fault, faults)
    if (fault->pending.is_pending && strcmp(fault->finding.id, id) == 0)
      fault->pending.was_tried |= has_confirmed(&outcome, NULL);
  faults_merge(faults, outcome);
}

static void try_docket(void *context, size_t index) {
  const struct session *session = context;
  struct docket *docket = &session->dockets.items[index];
  for (size_t i = 0; i < docket->count && !has_confirmed(&docket->outcome, NULL); i++) {
    const struct fault *pending = &docket->first[i];
    if (pending->pending.was_tried) continue;
    double grace = i || pending->pending.doubts ? 0 : VERDICT_GRACE_SECONDS;
    if (clock_seconds() > session->deadline + grace || process_interrupted()) break;
    faults_merge(&docket->outcome, verdict_reach_one(session->options, pending, session->deadline));
    docket->was_tried |= !deadline_passed();
  }
}

static int most_promising_first(const void *a, const void *b) {
  const struct fault *x = ((const struct docket *)a)->first, *y = ((const struct docket *)b)->first;
  int order = ((const struct docket *)a)->was_tried - ((const struct docket *)b)->was_tried;
  if (!order) order = pending_compare(&x->pending, &y->pending);
  return order ? order : strcmp(x->finding.id, y->finding.id);
}

size_t verdicts_reach(const struct triage_options *options, faults_t *faults) {
  faults_t pending = faults_take_pending(faults, false);
  bool is_repeatable = options->executors->sandbox->limits.repeatable;
  double seconds =
      fmax(VERDICT_LEAST_SECONDS,
           VERDICT_SECONDS - options->verdicts_spent_s / (double)options->executors->count);
  struct session session = {options,
                            .deadline = is_repeatable ? INFINITY : clock_seconds() + seconds};
  VEC_EACH (fault, &pending) {
    if (has_confirmed(faults, fault->finding.id)) continue;
    if (!session.dockets.count || strcmp(fault->finding.id, fault[-1].finding.id) != 0)
      VEC_PUSH(&session.dockets, (struct docket){.first = fault});
    struct docket *docket = &session.dockets.items[session.dockets.count - 1];
    docket->count++;
    docket->was_tried |= fault->pending.was_tried;
  }
  VEC_SORT(&session.dockets, most_promising_first);
  pool_for(options->executors->pool, session.dockets.count, try_docket, &session);
  size_t untried = 0;
  VEC_EACH (docket, &session.dockets) {
    faults_merge(faults, docket->outcome);
    untried += !docket->was_tried;
  }
  VEC_FREE(&session.dockets);
  faults_free(&pending);
  return untried;
}

/* Of two faults at one line, the surer is shown; then that of a test's input; then ASan's. */
static bool outranks(const struct fault *other, const struct fault *fault) {
  const struct finding *a = &other->finding, *b = &fault->finding;
  if (a->place.line != b->place.line || strcmp(a->place.file, b->place.file) != 0) return false;
  if (fault_rank(other) != fault_rank(fault)) return fault_rank(other) < fault_rank(fault);
  if (a->cause != b->cause) return a->cause < b->cause;
  if (other->fault_class != fault->fault_class) {
    if (!other->fault_class || !fault->fault_class) return other->fault_class;
    return other->fault_class < fault->fault_class;
  }
  return strcmp(a->id, b->id) < 0;
}

static bool is_outranked(const faults_t *faults, const struct fault *fault) {
  VEC_EACH (other, faults)
    if (fault->finding.cause != CAUSE_INPUT && outranks(other, fault)) return true;
  return false;
}

void verdicts_fold(faults_t *faults) {
  faults_t shown = {0}, hidden = {0};
  faults_sort(faults);
  VEC_EACH (fault, faults) {
    faults_t *list = is_outranked(faults, fault) ? &hidden : &shown;
    VEC_PUSH(list, *fault);
  }
  VEC_FREE(faults);
  faults_free(&hidden);
  VEC_EACH (fault, &shown)
    if (fault->unchecked_by)
      snprintf(fault->finding.id, sizeof fault->finding.id, "%08" PRIx32,
               (uint32_t)hash_text(fault->unchecked_by, hash_text("unchecked number", 0)));
  faults_merge(faults, shown);
}
