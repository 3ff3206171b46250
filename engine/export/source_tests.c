#include "engine/export/source_tests.h"

#include "engine/driver/built.h"
#include "engine/export/draft/injection.h"
#include "engine/export/escape.h"
#include "engine/export/probe/building.h"
#include "engine/export/probe/trial.h"
#include "engine/export/render/body.h"
#include "engine/export/render/entries.h"
#include "engine/export/render/layout.h"
#include "engine/export/validation.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/process.h"
#include "support/progress.h"

#include <string.h>

struct final_source {
  struct export_plan *plan;
  const struct host *host;
  struct arranged_source arranged;
  struct build_result built;
  bool is_due;      /* it has not been built as it is now */
  bool is_plain;    /* the project's own assertion has not worked for it */
  bool is_isolated; /* its tests pass only in processes of their own */
};

/* The rows or blocks of a test get another chance, each by itself. */
static void reject(struct final_source *final, size_t entry, const struct refusal *cause) {
  const case_list_t *members = &final->arranged.members[entry];
  final->is_due = true;
  VEC_EACH (member, members) {
    (*member)->test->stands_alone = true;
    if (members->count == 1) refusal_set(&(*member)->refusal, cause->reason, cause->detail);
  }
}

static void reject_as_run(struct final_source *final, size_t entry, enum refusal_reason reason) {
  struct refusal cause = {REFUSAL_FAILS_ALONE, refusal_text(&(struct refusal){.reason = reason})};
  reject(final, entry, &cause);
  refusal_free(&cause);
}

static bool kills(struct test_trial *trial, const struct run *plain, uint32_t mutant) {
  struct run_options options = {.cost_limit = mutant_cost_limit(plain->result.cost),
                                .mutant = mutant};
  return mutant && !test_trial_run(trial, MODE_COVERAGE, options).has_passed;
}

struct checking {
  const struct final_source *final;
  bool *is_false; /* for each entry */
};

/* It must pass by itself, and reach or kill what its comments say. */
static void check_entry(void *context, size_t index) {
  const struct checking *checking = context;
  const struct final_source *final = checking->final;
  if (final->arranged.source.entries.items[index].is_held) return;
  const struct export_options *options = final->plan->options;
  const struct generated_source *source = &final->arranged.source;
  strings_t arguments = source_arguments(source, &source->entries.items[index]);
  struct test_trial *trial =
      test_trial_open(options, final->host, final->built.executable, &arguments);
  struct trial_result result = test_trial_run(trial, MODE_COVERAGE, (struct run_options){0});
  goals_t goals =
      goals_of_run(options->sites.of[VARIANT_COVERAGE], &result.run, &final->plan->known);
  bool is_true = result.has_passed;
  struct table met = kills_met(options->sites.of[VARIANT_COVERAGE], &result.run);
  VEC_EACH (member, &final->arranged.members[index]) {
    struct test_goal reason = (*member)->reason;
    is_true = is_true && (reason.aim ? kills(trial, &result.run, table_get(&met, reason.key))
                                     : !reason.key || goals_have(&goals, reason.key));
  }
  table_free(&met);
  checking->is_false[index] = !is_true;
  VEC_FREE(&goals);
  test_trial_close(trial);
  strings_free(&arguments);
}

static void check_entries(struct final_source *final) {
  size_t count = final->arranged.source.entries.count;
  struct checking checking = {final, xcalloc(count, sizeof(bool))};
  pool_for(final->plan->options->executors->pool, count, check_entry, &checking);
  for (size_t i = 0; i < count; i++)
    if (checking.is_false[i]) reject_as_run(final, i, REFUSAL_RESULTS_DIFFER);
  free(checking.is_false);
}

static void final_clear(struct final_source *final) {
  build_result_free(&final->built, final->arranged.source.entries.count);
  arranged_source_free(&final->arranged);
}

static void drop_refused_tests(struct final_source *final) {
  for (size_t i = 0; i < final->arranged.source.entries.count; i++)
    VEC_EACH (member, &final->arranged.members[i])
      if ((*member)->refusal.reason) (*member)->test->is_refused = true;
}

/* ---- Trying the project's own assertion ---- */

static const struct canary {
  const char *name;
  bool is_of_text, holds;
} canaries[] = {
    {"true_canary", false, true}, {"false_canary", false, false}, {"text_canary", true, false}};

static void add_canaries(struct generated_source *source) {
  static const struct draft no_draft;
  struct framework framework = framework_of_convention(source->host);
  for (size_t i = 0; i < COUNT_OF(canaries); i++) {
    struct source_entry entry = {xstrdup(canaries[i].name), .draft = &no_draft, .is_held = true};
    body_t body = body_of_canary(&framework, canaries[i].is_of_text, canaries[i].holds);
    body_write(&body, false, "  ", &entry.lines);
    body_free(&body);
    VEC_PUSH(&source->entries, entry);
  }
}

static bool canary_passes(const struct final_source *final, const struct source_entry *entry) {
  strings_t arguments = source_arguments(&final->arranged.source, entry);
  struct test_trial *trial =
      test_trial_open(final->plan->options, final->host, final->built.executable, &arguments);
  bool passes = test_trial_run(trial, MODE_COVERAGE, (struct run_options){0}).has_passed;
  test_trial_close(trial);
  strings_free(&arguments);
  return passes;
}

/* Takes them out again. Returns whether they passed and failed as they should. If the source did
 * not build, the assertion is to blame, unless a table may be. */
static bool remove_canaries(struct final_source *final) {
  struct generated_source *source = &final->arranged.source;
  bool works = final->built.executable;
  source->entries.count -= COUNT_OF(canaries);
  for (size_t i = 0; i < COUNT_OF(canaries); i++) {
    struct source_entry *entry = &source->entries.items[source->entries.count + i];
    works = works && canary_passes(final, entry) == canaries[i].holds;
    refusal_free(&final->built.refusals[source->entries.count + i]);
    strings_free(&entry->lines);
    free(entry->name);
  }
  for (size_t i = 0; i < source->entries.count; i++)
    works |= final->built.refusals[i].reason && final->arranged.members[i].count > 1;
  return works;
}

/* ---- Building and writing ---- */

static void build_and_check(void *context, size_t index) {
  struct final_source *final = (struct final_source *)context + index;
  while (final->is_due && !process_interrupted()) {
    drop_refused_tests(final);
    final_clear(final);
    final->is_due = false;
    final->arranged = entries_arrange(final->plan, final->host, final->is_plain);
    struct generated_source *source = &final->arranged.source;
    source->can_pick_any = true;
    if (!source->entries.count) break;
    if (source->follows_convention) add_canaries(source);
    final->built = source_build(final->plan->options, source, "final");
    if (source->follows_convention && !remove_canaries(final)) {
      final->is_plain = final->is_due = true;
      continue;
    }
    for (size_t i = 0; i < source->entries.count; i++)
      if (final->built.failure.reason)
        reject(final, i, &final->built.failure);
      else if (final->built.refusals[i].reason)
        reject(final, i, &final->built.refusals[i]);
    if (final->built.executable) check_entries(final);
  }
  progress_advance(1);
}

/* One entry, or with null all that should pass. */
static enum refusal_reason validate(const struct final_source *final,
                                    const struct source_entry *entry) {
  struct validation validation = {final->host->invocation, final->built.executable,
                                  .arguments = source_arguments(&final->arranged.source, entry)};
  struct validation_result seen = validation_run(final->plan->options, &validation);
  bytes_free(&seen.output);
  validation_free(&validation);
  if (seen.refusal) return seen.refusal;
  return seen.faulted ? REFUSAL_CALLS_CRASH : seen.status ? REFUSAL_RESULTS_DIFFER : REFUSAL_NONE;
}

static void validate_together(struct final_source *final) {
  const struct generated_source *source = &final->arranged.source;
  final->is_isolated = final->built.executable && validate(final, NULL);
  for (size_t i = 0; final->is_isolated && i < source->entries.count; i++) {
    const struct source_entry *entry = &source->entries.items[i];
    enum refusal_reason reason = entry->is_held ? REFUSAL_NONE : validate(final, entry);
    if (reason) reject_as_run(final, i, reason);
  }
}

static json_t *run_view(const struct final_source *final, const struct source_entry *entry,
                        bool faults) {
  strings_t arguments = source_arguments(&final->arranged.source, entry);
  json_t *words = json_array();
  VEC_EACH (argument, &arguments)
    json_array_append_new(words, text_into_json(escape_shell_word(*argument)));
  strings_free(&arguments);
  return json_pack("{s:o, s:b}", "arguments", words, "faults", faults);
}

/* For one finding's entry, or with null for all the others. */
static char *add_script(const struct final_source *final, json_t *unit, const char *name,
                        const struct source_entry *failing) {
  const struct generated_source *source = &final->arranged.source;
  json_t *runs = json_array();
  if (failing) {
    const struct test *test =
        final->arranged.members[failing - source->entries.items].items[0]->test;
    json_array_append_new(runs, run_view(final, failing, test->expectation == TEST_FAULTS));
  } else if (!final->is_isolated) {
    json_array_append_new(runs, run_view(final, NULL, false));
  }
  VEC_EACH (entry, &source->entries)
    if (!failing && final->is_isolated && !entry->is_held)
      json_array_append_new(runs, run_view(final, entry, false));
  json_t *view =
      json_pack("{s:O, s:O, s:s?, s:b, s:o}", "name", json_object_get(unit, "name"), "source",
                json_object_get(unit, "source"), "failing", failing ? failing->name : NULL,
                "isolated", final->is_isolated, "runs", runs);
  char *error = export_directory_add_rendered(final->plan->directory, unit, name, "calls.sh", view);
  json_decref(view);
  return error;
}

static void add_source(struct final_source *final, json_t *unit, strings_t *warnings) {
  struct export_directory *directory = final->plan->directory;
  struct generated_source *source = &final->arranged.source;
  char *file = source_file_name(final->host), *path = path_absolute(directory->path, file);
  source->can_pick_any = final->is_isolated;
  struct bytes text = source_render(source);
  char *warning = layout_apply(
      &(struct layout_request){final->plan->options->root, path, final->host->source}, &text);
  if (warning) strings_add_once(warnings, warning);
  host_describe(final->host, source->inclusion, unit);
  json_object_set_new(unit, "source", json_string(file));
  VEC_EACH (draft, &source->drafts)
    if (injection_is_needed(*draft)) json_object_set(unit, "injects", json_true());
  export_directory_add_file(directory, unit, file, &text);
  bytes_free(&text);
  free(warning), free(path), free(file);
}

static char *add_unit(struct final_source *final, strings_t *warnings) {
  const struct generated_source *source = &final->arranged.source;
  json_t *unit = export_directory_add_unit(final->plan->directory, final->host->name);
  add_source(final, unit, warnings);
  char *error = NULL;
  bool has_script = false;
  for (size_t i = 0; i < source->entries.count; i++) {
    const struct source_entry *entry = &source->entries.items[i];
    const case_list_t *members = &final->arranged.members[i];
    char *script = xformat("%s.sh", entry->is_held ? members->items[0]->name : final->host->name);
    if (!error && (entry->is_held || !has_script))
      error = add_script(final, unit, script, entry->is_held ? entry : NULL);
    has_script |= !entry->is_held;
    VEC_EACH (member, members)
      exported_case_register(*member, unit, script);
    free(script);
  }
  return error;
}

char *export_source_tests(struct export_plan *plan, strings_t *warnings) {
  VEC(struct final_source) finals = {0};
  struct table hosts = {0};
  VEC_EACH (exported, &plan->cases)
    if (exported->test && table_add(&hosts, (uintptr_t)exported->test->host))
      VEC_PUSH(&finals, (struct final_source){plan, exported->test->host, .is_due = true});
  progress_begin("building and running the tests", finals.count);
  pool_for(plan->options->executors->pool, finals.count, build_and_check, finals.items);
  progress_begin("running the tests together", finals.count);
  char *error = NULL;
  VEC_EACH (final, &finals) {
    do {
      build_and_check(final, 0);
      validate_together(final);
    } while (final->is_due && !process_interrupted());
    if (!error && final->built.executable) error = add_unit(final, warnings);
    final_clear(final);
  }
  table_free(&hosts);
  VEC_FREE(&finals);
  return error;
}
