#include "engine/cli/find_inputs.h"

#include "engine/cli/phases.h"
#include "engine/corpus/committed.h"
#include "engine/corpus/matching.h"
#include "engine/discover/clustering.h"
#include "engine/discover/discovery.h"
#include "engine/execute/children.h"
#include "engine/execute/input_kinds.h"
#include "engine/execute/whole_runs.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

#include <inttypes.h>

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
                                     bool takes_fingerprints) {
  const struct settings *settings = context->settings;
  char *memo = path_absolute(context->output.path, SHARING_MEMO);
  struct suite_options options = {&context->command,
                                  tests,
                                  settings->config,
                                  settings->test_timeout_s,
                                  context->output.scratch,
                                  settings->jobs,
                                  memo,
                                  takes_fingerprints};
  phase_begin("running the tests", 1);
  struct found_inputs found = {.suite = suite_run(&options, context->sites.of[VARIANT_COVERAGE])};
  phase_end();
  free(memo);
  committed_drop_invocations(&found.suite.invocations);
  children_adopt();
  if (!found.suite.error) whole_runs_add(&found.inventory, &found.suite.invocations, 0);
  return found;
}

struct building {
  const struct run_context *context;
  struct found_inputs *found;
};

static void build_programs(void *context) {
  const struct building *building = context;
  building->found->added = added_programs_build(building->context, &building->found->suite);
}

/* Probes the suite's inputs, and meanwhile builds the programs that we add, if it `adds` any. */
static probes_t discover(const struct run_context *context, struct discovery_options options,
                         bool adds, struct found_inputs *found) {
  struct suite *suite = &found->suite;
  options.root = context->settings->root;
  options.max_inputs = context->settings->max_inputs;
  struct discovery *discovery = discovery_start(&context->executors, options);
  struct background building = {
      "building the program for new calls",
      .job = {build_programs, .context = &(struct building){context, found}}};
  if (adds) background_start(&building, context->executors.pool, TOTAL_BACKGROUND_PART);
  phase_begin("looking for inputs", TOTAL_PROBING_PART);
  if (!suite->error) discovery_probe(discovery, &suite->invocations);
  size_t own_count = suite->error ? 0 : suite->invocations.count;
  if (adds) background_wait(&building);
  phase_begin("starting the program for new calls", TOTAL_PROBING_PART);
  added_programs_start(context, suite, &found->added);
  if (suite->error) {
    found->error = xstrdup(suite->error);
  } else {
    whole_runs_add(&found->inventory, &suite->invocations, own_count);
    discovery_probe(discovery, &suite->invocations);
  }
  phase_end();
  return discovery_finish(discovery);
}

static bool finds_leaks(const struct run_context *context) {
  return !strings_match(&context->settings->ignore, fault_class_kind(FAULT_CLASS_LEAK));
}

bool calibrate_alone(const struct run_context *context, struct target *target) {
  return calibrate_for_triage(&context->executors, target, finds_leaks(context));
}

/* Leaves about `spare_s` seconds of it for later. */
static void calibrate(const struct run_context *context, enum mode last, double spare_s,
                      struct found_inputs *found) {
  phase_begin("starting fork points", TOTAL_PROBING_PART);
  found->calibrator =
      calibrator_create(&context->executors, &found->inventory, last, finds_leaks(context));
  calibrator_run(found->calibrator, spare_s);
  if (process_interrupted() || calibrator_is_done(found->calibrator)) found_inputs_complete(found);
  phase_end();
  if (found->error || !process_signalled()) return;
  found->error = xstrdup("interrupted while looking for inputs");
  found_inputs_complete(found);
}

void found_inputs_complete(struct found_inputs *found) {
  if (!found->calibrator) return;
  calibrator_run(found->calibrator, 0);
  calibrator_destroy(found->calibrator);
  found->calibrator = NULL;
}

/* A case runs on its own input. Every shard runs the findings' cases. */
static void promote_inputs_with_case(struct inventory *inventory, const cases_t *cases) {
  matched_cases_t matches = match_cases(cases, inventory);
  VEC_EACH (matched, &matches)
    if (matched->item && matched->item->own &&
        (matched->stored->finding || matched->item->skip.reason != SKIP_OTHER_SHARD))
      inventory_promote(matched->item);
  VEC_FREE(&matches);
}

static void find_and_cluster(const struct run_context *context, struct probe_cache *cache,
                             struct found_inputs *found) {
  struct shard shard = context->settings->shard;
  /* Shards must agree on the inputs, whatever their machines. */
  struct discovery_options options = {.cache = cache, .splits = cache && shard.count == 1};
  probes_t probes = discover(context, options, true, found);
  cluster_inputs(&probes, shard.index, shard.count, &found->inventory);
  promote_inputs_with_case(&found->inventory, &context->stored);
}

struct found_inputs find_all_inputs(const struct run_context *context, enum mode last) {
  struct found_inputs found = run_suite(context, &(strings_t){0}, false);
  find_and_cluster(context, NULL, &found);
  calibrate(context, last, 0, &found);
  return found;
}

/* With --runs, nothing may depend on the clock, or on an earlier run but for its cases. */
struct found_inputs find_tests(const struct run_context *context) {
  return run_suite(context, &(strings_t){0}, !context->settings->runs);
}

static struct probe_cache *open_cache(const struct run_context *context) {
  const struct settings *settings = context->settings;
  char *path = path_absolute(context->output.path, PROBE_CACHE);
  char *conditions = xformat("%s %a %" PRIu64 " %d", settings->root, settings->run_timeout_s,
                             settings->run_memory_mb, settings->unconfined);
  struct probe_cache *cache = probe_cache_open(path, hash_text(conditions, 0));
  free(conditions);
  free(path);
  return cache;
}

void find_inputs_to_explore(const struct run_context *context, struct found_inputs *found) {
  const struct settings *settings = context->settings;
  struct probe_cache *cache = settings->runs || found->suite.error ? NULL : open_cache(context);
  find_and_cluster(context, cache, found);
  if (cache) probe_cache_close(cache);
  /* The base's twins are made from all targets at once, and so are a fuzzer's files dealt out. */
  bool needs_all = settings->runs || settings->diff || settings->corpus.count;
  calibrate(context, MODE_COVERAGE, needs_all ? 0 : settings->time_s * CALIBRATION_PART, found);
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
                                           const strings_t *tests, const struct table *keys,
                                           const cases_t *cases) {
  struct found_inputs found = run_suite(context, tests, false);
  probes_t probes =
      discover(context, (struct discovery_options){.keys = keys},
               !tests->count || !has_tests_of(&found.suite.invocations, cases), &found);
  cluster_each_alone(&probes, &found.inventory);
  return found;
}

struct found_inputs find_inputs_of_cases(const struct run_context *context, const cases_t *cases,
                                         bool all_tests) {
  strings_t tests = {0};
  struct table keys = {0};
  bool any_stream = false; /* a file that has been edited has a new key, so all must be probed */
  VEC_EACH (stored, cases) {
    const struct input_kind *kind = input_kind_named(stored->kind);
    if (!all_tests) strings_add(&tests, stored->test);
    table_add(&keys, stored->key);
    any_stream |= kind && kind->is_stream;
  }
  setenv(SKIP_EXPORTED_VARIABLE, "1", true);
  struct found_inputs found = find_each_alone(context, &tests, any_stream ? NULL : &keys, cases);
  /* An input may have moved to another test. */
  if (!found.error && tests.count && !context->command.count &&
      !has_all_inputs(&found.inventory, cases)) {
    found_inputs_free(&found);
    found = find_each_alone(context, &(strings_t){0}, any_stream ? NULL : &keys, cases);
  }
  skip_inputs_without_case(&found.inventory, cases);
  calibrate(context, MODE_SANITIZER, 0, &found);
  table_free(&keys);
  strings_free(&tests);
  return found;
}

void found_inputs_free(struct found_inputs *found) {
  inventory_free(&found->inventory);
  suite_free(&found->suite);
  added_programs_free(&found->added);
}
