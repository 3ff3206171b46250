#include "engine/cli/find_inputs.h"

#include "engine/corpus/committed.h"
#include "engine/corpus/matching.h"
#include "engine/discover/calibration.h"
#include "engine/discover/clustering.h"
#include "engine/discover/discovery.h"
#include "engine/execute/children.h"
#include "engine/execute/input_kinds.h"
#include "engine/execute/whole_runs.h"
#include "support/hash.h"
#include "support/process.h"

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

/* Runs the tests named, or all, and probes the inputs with these keys, or with null all. With
 * only some tests, programs of ours are added only if one of the cases may need them. */
static probes_t discover(const struct run_context *context, const strings_t *tests,
                         const struct table *keys, const cases_t *cases,
                         struct found_inputs *found) {
  const struct settings *settings = context->settings;
  struct suite_options options = {&context->command, tests, settings->config,
                                  settings->test_timeout_s, context->output.scratch};
  found->suite = suite_run(&options, context->sites.of[VARIANT_COVERAGE]);
  committed_drop_invocations(&found->suite.invocations);
  if (!tests->count || !has_tests_of(&found->suite.invocations, cases))
    found->added = added_programs_start(context, &found->suite);
  if (found->suite.error) {
    found->error = xstrdup(found->suite.error);
    return (probes_t){0};
  }
  children_adopt();
  return discover_inputs(&context->executors, &found->suite.invocations,
                         &(struct discovery_options){settings->root, settings->max_inputs, keys});
}

static bool finds_leaks(const struct run_context *context) {
  return !strings_match(&context->settings->ignore, fault_class_kind(FAULT_CLASS_LEAK));
}

bool calibrate_alone(const struct run_context *context, struct target *target) {
  if (target->baselines[MODE_SANITIZER].known) return true;
  struct skip *skip = calibrate_targets(&context->executors, &(targets_t){&target, 1, 0},
                                        MODE_SANITIZER, finds_leaks(context));
  bool is_usable = target->baselines[MODE_SANITIZER].known = !skip->reason;
  skip_free(skip);
  free(skip);
  return is_usable;
}

static void calibrate(const struct run_context *context, enum mode last,
                      struct found_inputs *found) {
  targets_t targets = inventory_targets(&found->inventory);
  for (int round = 1; targets.count && !process_interrupted(); round++) {
    struct skip *skips =
        calibrate_targets(&context->executors, &targets, last, finds_leaks(context));
    targets_t successors =
        inventory_skip_targets(&found->inventory, &targets, skips, round == CALIBRATION_ROUNDS);
    VEC_FREE(&targets);
    targets = successors;
  }
  VEC_FREE(&targets);
  if (!found->error && process_interrupted())
    found->error = xstrdup("interrupted while looking for inputs");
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

struct found_inputs find_all_inputs(const struct run_context *context, enum mode last) {
  struct found_inputs found = {0};
  struct shard shard = context->settings->shard;
  probes_t probes = discover(context, &(strings_t){0}, NULL, NULL, &found);
  found.inventory = cluster_inputs(&probes, shard.index, shard.count);
  whole_runs_add(&found.inventory, &found.suite.invocations);
  promote_inputs_with_case(&found.inventory, &context->stored);
  calibrate(context, last, &found);
  return found;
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
  struct found_inputs found = {0};
  probes_t probes = discover(context, tests, keys, cases, &found);
  found.inventory = cluster_each_alone(&probes);
  whole_runs_add(&found.inventory, &found.suite.invocations);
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
  calibrate(context, MODE_SANITIZER, &found);
  table_free(&keys);
  strings_free(&tests);
  return found;
}

void found_inputs_free(struct found_inputs *found) {
  inventory_free(&found->inventory);
  suite_free(&found->suite);
  added_programs_free(&found->added);
}
