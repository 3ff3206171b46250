#include "engine/cli/find_inputs.h"

#include "engine/corpus/committed.h"
#include "engine/corpus/matching.h"
#include "engine/discover/clustering.h"
#include "engine/execute/children.h"
#include "engine/execute/whole_runs.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

#include <math.h>

/* In the output directory; see sharing.h and probe_cache.h in engine/discover/. */
#define SHARING_MEMO ".one-at-a-time"
#define PROBE_CACHE ".probes"

static bool has_tests_of(const invocations_t *invocations, const cases_t *cases) {
  struct table names = {0};
  VEC_EACH (invocation, invocations)
    table_add(&names, hash_text((*invocation)->test, 0));
  bool has_all = true;
  VEC_EACH (stored, cases)
    has_all = has_all && table_get(&names, hash_text(stored->test, 0));
  table_free(&names);
  return has_all;
}

/* Runs the tests named, or all. */
static struct found_inputs run_suite(const struct run_context *context, const strings_t *tests,
                                     enum suite_extra extra) {
  const struct settings *settings = context->settings;
  char *memo = path_absolute(context->output.path, SHARING_MEMO);
  struct suite_options options = {&context->command,
                                  tests,
                                  settings->config,
                                  settings->test_timeout_s,
                                  settings->open_timeout_s,
                                  context->output.scratch,
                                  settings->jobs,
                                  memo,
                                  extra};
  phase_begin("running the tests", 1);
  struct found_inputs found = {.suite = suite_run(&options, context->sites.of[VARIANT_COVERAGE])};
  phase_end();
  free(memo);
  committed_drop_invocations(&found.suite.invocations);
  children_adopt();
  if (!found.suite.error) whole_runs_add(&found.inventory, &found.suite.invocations, 0);
  return found;
}

/* The way from a suite that has run to its inventory. */
struct finder {
  const struct run_context *context;
  struct found_inputs *found;
  struct discovery *discovery;
  struct background building;
  const struct background *beside; /* null unless the search takes over what is left */
  double head_start_s;
  bool records_calls;
};

static struct finder finder_start(const struct run_context *context,
                                  struct discovery_options options, struct found_inputs *found) {
  options.root = context->settings->root;
  options.max_inputs = context->settings->max_inputs;
  return (struct finder){context, found,
                         .discovery = discovery_create(&context->executors, options)};
}

static void build_programs(void *context) {
  const struct finder *finder = context;
  finder->found->added = added_programs_build(finder->context, &finder->found->suite);
}

static bool is_running(const void *background) {
  return ((const struct background *)background)->is_running;
}

/* A small suite is probed in the head start, and so is clustered as a whole. */
static void probe_and_prepare(struct finder *finder) {
  discovery_probe(finder->discovery, &finder->found->suite.invocations);
  if (!finder->beside) return;
  discovery_run(finder->discovery, finder->head_start_s);
  preparation_match_cases(finder->found->preparation);
  preparation_run(finder->found->preparation,
                  (struct head_start){0, is_running, &finder->building});
}

/* Probes the suite's inputs, and meanwhile builds the programs that we add, if it `adds` any. */
static void discover(struct finder *finder, bool adds) {
  const struct run_context *context = finder->context;
  struct found_inputs *found = finder->found;
  struct suite *suite = &found->suite;
  finder->building.name = "building the program for new calls";
  finder->building.job = (struct job){build_programs, .context = finder};
  if (adds) background_start(&finder->building, context->executors.pool, TOTAL_BACKGROUND_PART);
  phase_begin("looking for inputs", TOTAL_PROBING_PART);
  if (!suite->error) probe_and_prepare(finder);
  size_t own_count = suite->error ? 0 : suite->invocations.count;
  if (adds) background_wait(&finder->building);
  phase_begin("starting the program for new calls", TOTAL_PROBING_PART);
  added_programs_start(context, suite, &found->added);
  if (suite->error) {
    found->error = xstrdup(suite->error);
  } else {
    whole_runs_add(&found->inventory, &suite->invocations, own_count);
    discovery_probe(finder->discovery, &suite->invocations);
    discovery_learn_sites(finder->discovery);
  }
  phase_end();
}

static bool finds_leaks(const struct run_context *context) {
  return !strings_match(&context->settings->ignore, fault_class_kind(FAULT_CLASS_LEAK));
}

bool calibrate_alone(const struct run_context *context, struct target *target) {
  return calibrate_for_triage(&context->executors, target, finds_leaks(context));
}

static void note_interrupt(struct found_inputs *found) {
  if (!found->error && process_signalled())
    found->error = xstrdup("interrupted while looking for inputs");
}

void found_inputs_complete(struct found_inputs *found) {
  if (found->preparation) preparation_finish(found->preparation);
  found->preparation = NULL;
}

static void record_calls(const struct finder *finder) {
  const struct run_context *context = finder->context;
  phase_begin("recording the tests' calls", TOTAL_CHECK_PART);
  finder->found->recorded = test_sequences_record(&(struct test_sequences_request){
      &finder->found->inventory, &context->executors, context->triage.symbolizer,
      context->settings->runs ? 0 : context->settings->time_s});
  phase_end_in_full();
}

/* It comes last before the search, so that it gets what is left of the time that `beside` takes. */
static void give_head_start(const struct finder *finder) {
  preparation_match_cases(finder->found->preparation);
  preparation_run(finder->found->preparation,
                  (struct head_start){finder->head_start_s, is_running, finder->beside});
}

static void find_and_prepare(struct finder *finder, enum mode last) {
  const struct run_context *context = finder->context;
  struct found_inputs *found = finder->found;
  struct shard shard = context->settings->shard;
  found->preparation = preparation_create((struct preparation_options){
      &context->executors, finder->discovery,
      calibrator_create(&context->executors, &found->inventory, last, finds_leaks(context)),
      &found->inventory, &context->stored, shard.index, shard.count, !finder->beside});
  discover(finder, true);
  if (finder->records_calls && !found->error) record_calls(finder);
  phase_begin("making inputs ready", TOTAL_PROBING_PART);
  if (finder->beside) give_head_start(finder);
  if (!finder->beside || process_interrupted() || preparation_is_done(found->preparation))
    found_inputs_complete(found);
  phase_end();
  note_interrupt(found);
  if (found->error) found_inputs_complete(found);
}

struct found_inputs find_all_inputs(const struct run_context *context, enum mode last) {
  struct found_inputs found = run_suite(context, &(strings_t){0}, SUITE_NOTHING);
  struct finder finder =
      finder_start(context, (struct discovery_options){.cases = &context->stored}, &found);
  find_and_prepare(&finder, last);
  return found;
}

/* With --runs, nothing may depend on the clock, or on an earlier run but for its cases. */
struct found_inputs find_tests(const struct run_context *context) {
  return run_suite(context, &(strings_t){0},
                   context->settings->runs ? SUITE_NOTHING : SUITE_FINGERPRINTS);
}

static struct probe_cache *open_cache(const struct run_context *context) {
  char *path = path_absolute(context->output.path, PROBE_CACHE);
  struct probe_cache *cache = probe_cache_open(path, run_context_conditions(context));
  free(path);
  return cache;
}

/* Shards must agree on the inputs, whatever their machines. The base's twins are made from all
 * targets at once, and so are a fuzzer's files dealt out. */
void find_inputs_to_explore(const struct run_context *context, const struct background *beside,
                            struct found_inputs *found) {
  const struct settings *settings = context->settings;
  bool is_shard = settings->shard.count > 1;
  bool needs_all = settings->runs || is_shard || settings->diff || settings->corpus.count;
  struct probe_cache *cache = settings->runs || found->suite.error ? NULL : open_cache(context);
  struct finder finder = finder_start(
      context,
      (struct discovery_options){needs_all ? DISCOVER_ALL : DISCOVER_WANTED_FIRST, &context->stored,
                                 .cache = cache, .splits = cache && !is_shard},
      found);
  finder.beside = needs_all ? NULL : beside;
  finder.records_calls = !strings_match(&settings->without, "test-sequences");
  finder.head_start_s = fmax(HEAD_START_SECONDS, (SHORT_SEARCH_SECONDS - settings->time_s) / 2);
  find_and_prepare(&finder, MODE_COVERAGE);
}

static void skip_inputs_without_case(struct inventory *inventory, const cases_t *cases) {
  matched_cases_t matches = match_cases(cases, inventory);
  struct table needed = {0};
  VEC_EACH (matched, &matches)
    if (matched->item) table_add(&needed, matched->item->input->id);
  VEC_EACH (item, &inventory->items) {
    if (table_get(&needed, item->input->id)) continue;
    skip_set(&item->skip, SKIP_NO_CASE, NULL);
    item->target = NULL;
  }
  table_free(&needed);
  VEC_FREE(&matches);
}

static bool has_all_inputs(const struct inventory *inventory, const cases_t *cases) {
  matched_cases_t matches = match_cases(cases, inventory);
  bool has_all = true;
  VEC_EACH (matched, &matches)
    has_all &= matched->item != NULL;
  VEC_FREE(&matches);
  return has_all;
}

static struct found_inputs find_each_alone(const struct run_context *context,
                                           const strings_t *tests, const cases_t *cases) {
  struct found_inputs found = run_suite(context, tests, SUITE_SWITCHES);
  struct finder finder =
      finder_start(context, (struct discovery_options){DISCOVER_WANTED, .cases = cases}, &found);
  discover(&finder, !tests->count || !has_tests_of(&found.suite.invocations, cases));
  const struct invocation *unfinished = NULL;
  probes_t probes = discovery_collect(finder.discovery, &unfinished);
  discovery_destroy(finder.discovery);
  cluster_each_alone(&probes, &found.inventory);
  return found;
}

struct found_inputs find_inputs_of_cases(const struct run_context *context, const cases_t *cases,
                                         bool all_tests) {
  strings_t tests = {0};
  VEC_EACH (stored, cases)
    if (!all_tests) strings_add(&tests, stored->test);
  setenv(SKIP_EXPORTED_VARIABLE, "1", true);
  struct found_inputs found = find_each_alone(context, &tests, cases);
  /* An input may have moved to another test. */
  if (!found.error && tests.count && !context->command.count &&
      !has_all_inputs(&found.inventory, cases)) {
    found_inputs_free(&found);
    found = find_each_alone(context, &(strings_t){0}, cases);
  }
  skip_inputs_without_case(&found.inventory, cases);
  phase_begin("making inputs ready", TOTAL_PROBING_PART);
  calibrate_inventory(&context->executors, &found.inventory, MODE_SANITIZER, finds_leaks(context));
  phase_end();
  note_interrupt(&found);
  strings_free(&tests);
  return found;
}

void found_inputs_free(struct found_inputs *found) {
  recorded_apis_free(&found->recorded);
  inventory_free(&found->inventory);
  suite_free(&found->suite);
  added_programs_free(&found->added);
}
