#include "engine/cli/unchanged_tests.h"

#include "engine/execute/whole_runs.h"
#include "engine/triage/clean_runs.h"
#include "engine/triage/confirm.h"
#include "engine/triage/unchanged.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/table.h"
#include "support/text.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_WARNINGS = 10 };
enum { UNCHANGED_RUNS_PER_THREAD = 16 }; /* with more, the pass keeps all threads busy by itself */

#define PASS_NAME "running the tests under the sanitizers"
#define CLEAN_RUNS ".clean-runs" /* in the output directory */

struct check {
  struct target *target;
  faults_t faults;
  strings_t warnings;
  bool is_clean;
};

struct unchanged_pass {
  struct background background;
  const struct triage_options *triage;
  struct clean_runs clean;
  VEC(struct check) checks;
  size_t first; /* of those that are being run */
  atomic_size_t done;
  atomic_bool is_shown; /* so the line of progress is ours */
};

static uint64_t fingerprint_of(const struct check *check) {
  return check->target->input->invocation->fingerprint;
}

static void run_check(void *context, size_t index) {
  struct unchanged_pass *pass = context;
  struct check *check = &pass->checks.items[pass->first + index];
  check->is_clean = clean_runs_have(&pass->clean, fingerprint_of(check));
  if (!check->is_clean && !process_interrupted()) {
    check->faults = triage_unchanged(pass->triage, check->target, true, &check->warnings);
    check->is_clean = !check->faults.count && !check->warnings.count && !process_interrupted();
  }
  size_t done = ++pass->done;
  if (pass->is_shown) progress_set(done, pass->checks.count);
}

static void run_checks(void *context) {
  struct unchanged_pass *pass = context;
  pool_for(pass->triage->executors->pool, pass->checks.count - pass->first, run_check, pass);
}

static void add_checks(struct unchanged_pass *pass, const struct inventory *inventory) {
  pass->first = pass->checks.count;
  for (size_t i = pass->first; i < inventory->whole_runs.count; i++)
    VEC_PUSH(&pass->checks, (struct check){.target = inventory->whole_runs.items[i].own});
}

static struct clean_runs open_clean_runs(const struct run_context *context) {
  char *path = path_absolute(context->output.path, CLEAN_RUNS);
  uint64_t conditions = run_context_conditions(context);
  VEC_EACH (pattern, &context->settings->ignore)
    conditions = hash_text(*pattern, conditions);
  struct clean_runs runs = clean_runs_open(path, conditions);
  free(path);
  return runs;
}

struct unchanged_pass *unchanged_pass_start(const struct run_context *context,
                                            const struct inventory *inventory) {
  struct unchanged_pass *pass = xcalloc(1, sizeof *pass);
  pass->background = (struct background){PASS_NAME, .job = {run_checks, .context = pass}};
  pass->triage = &context->triage;
  pass->clean = open_clean_runs(context);
  add_checks(pass, inventory);
  background_start(&pass->background, context->executors.pool, TOTAL_BACKGROUND_PART);
  pass->is_shown = pass->checks.count > UNCHANGED_RUNS_PER_THREAD * context->executors.count;
  if (pass->is_shown) background_wait(&pass->background);
  return pass;
}

const struct background *unchanged_pass_background(const struct unchanged_pass *pass) {
  return &pass->background;
}

static void take_results(struct unchanged_pass *pass, struct unchanged_tests *tests) {
  struct table said = {0};
  VEC_EACH (check, &pass->checks) {
    if (check->is_clean) clean_runs_keep(&pass->clean, fingerprint_of(check));
    faults_merge(&tests->faults, check->faults);
    VEC_EACH (warning, &check->warnings)
      if (table_add(&said, hash_text(*warning, 0)) && said.count <= MAX_WARNINGS)
        strings_add(&tests->warnings, *warning);
    strings_free(&check->warnings);
  }
  if (said.count > MAX_WARNINGS)
    strings_addf(&tests->warnings, "and %zu more like these", said.count - MAX_WARNINGS);
  table_free(&said);
  clean_runs_close(&pass->clean);
  VEC_FREE(&pass->checks);
  free(pass);
}

static void warn_of_leaks(const struct inventory *inventory, bool check_fails,
                          strings_t *warnings) {
  const struct input *first = NULL;
  size_t count = 0;
  VEC_EACH (item, &inventory->items) {
    if (!item->target || item->is_repeat) continue;
    const struct baseline *baseline = &item->target->baselines[MODE_SANITIZER];
    if (baseline->leaks && baseline->leak_check_fails == check_fails && !count++)
      first = item->input;
  }
  if (first)
    strings_addf(warnings, "leaks are not looked for with %zu input%s (%s%s in %s): %s", count,
                 text_plural(count), count > 1 ? "such as " : "", first->origin,
                 invocation_test_shown(first->invocation),
                 check_fails ? "LeakSanitizer cannot run here, as when ptrace is not allowed"
                             : "the test leaks before anything is changed");
}

void warn_of_unchanged_leaks(const struct inventory *inventory, strings_t *warnings) {
  warn_of_leaks(inventory, false, warnings);
  warn_of_leaks(inventory, true, warnings);
}

static bool is_of_whole_run(const struct stored_case *stored) {
  return strcmp(stored->kind, whole_run_kind.name) == 0 && !stored->failure.place;
}

struct unchanged_tests unchanged_pass_finish(struct unchanged_pass *pass,
                                             struct run_context *context,
                                             const struct inventory *inventory) {
  struct unchanged_tests tests = {0};
  cases_t *stored = &context->stored;
  size_t left = context->committed_count;
  for (size_t i = left; i < stored->count; i++) {
    if (is_of_whole_run(&stored->items[i]))
      cases_take(&tests.earlier, &stored->items[i]);
    else
      stored->items[left++] = stored->items[i];
  }
  stored->count = left;
  pass->is_shown = true;
  background_wait(&pass->background);
  phase_begin(PASS_NAME, TOTAL_CHECK_PART);
  add_checks(pass, inventory);
  run_checks(pass);
  take_results(pass, &tests);
  confirm_faults(&context->triage, &tests.faults, false);
  phase_end();
  return tests;
}

/* With a literal in a block of ours, the overflow of a global is one of the heap. */
static bool is_same_fault(const struct fault *explored, const struct fault *unchanged) {
  const struct finding *a = &explored->finding, *b = &unchanged->finding;
  return explored->fault_class == FAULT_CLASS_HEAP_OVERRUN &&
         unchanged->fault_class == FAULT_CLASS_OVERRUN && a->place.line == b->place.line &&
         strcmp(a->place.function, b->place.function) == 0 &&
         bytes_equal(&a->after, &explored->target->input->original);
}

static bool is_shown(const faults_t *faults, const struct fault *unchanged) {
  VEC_EACH (fault, faults)
    if (fault_rank(fault) <= fault_rank(unchanged) &&
        (strcmp(fault->finding.id, unchanged->finding.id) == 0 || is_same_fault(fault, unchanged)))
      return true;
  return false;
}

/* A case of an input that had the finding's id stays, under an id of its own. */
static void keep_case(cases_t *kept, const struct fault *fault) {
  const struct finding *finding = &fault->finding;
  struct stored_case added = case_create(fault_candidate(fault), finding->id, finding->kind);
  VEC_EACH (other, kept) {
    if (strcmp(other->id, finding->id) != 0) continue;
    struct stored_case replaced = *other;
    *other = added;
    added = replaced;
    if (!is_of_whole_run(&added)) case_set_aside(&added);
    break;
  }
  cases_take(kept, &added);
}

void unchanged_tests_keep(struct unchanged_tests *tests, faults_t *faults, cases_t *kept) {
  faults_t news = {0};
  VEC_EACH (fault, &tests->faults) {
    if (is_shown(faults, fault)) {
      finding_free(&fault->finding);
    } else {
      keep_case(kept, fault);
      VEC_PUSH(&news, *fault);
    }
  }
  VEC_FREE(&tests->faults);
  faults_merge(faults, news);
  faults_sort(faults);
  VEC_EACH (stored, &tests->earlier)
    cases_take(kept, stored);
}

void unchanged_tests_free(struct unchanged_tests *tests) {
  faults_free(&tests->faults);
  cases_free(&tests->earlier);
  strings_free(&tests->warnings);
}
