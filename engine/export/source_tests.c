#include "engine/export/source_tests.h"

#include "engine/execute/fork_points.h"
#include "engine/execute/lift.h"
#include "engine/export/escape.h"
#include "engine/export/test_source.h"
#include "engine/export/validation.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

#include <inttypes.h>

struct opened_debuginfo {
  const char *program;
  struct debuginfo *debuginfo;
};

struct test_sources {
  struct export_plan *plan;
  VEC(struct opened_debuginfo) opened;
  VEC(struct test_source *) all;
};

static struct debuginfo *debuginfo_of(struct test_sources *sources, const char *program,
                                      const named_addresses_t *modules) {
  VEC_EACH (opened, &sources->opened)
    if (strcmp(opened->program, program) == 0) return opened->debuginfo;
  struct debuginfo *debuginfo = debuginfo_open(modules);
  VEC_PUSH(&sources->opened, (struct opened_debuginfo){program, debuginfo});
  return debuginfo;
}

/* "test" in a file's name is also what makes it test code to the pass. */
static char *name_source(const struct test_source *generated) {
  const char *file = path_name(generated->original_source->path), *target = generated->target.name;
  char *stem = xmemdup(file, strcspn(file, "."));
  char *both = strstr(target, stem) ? xstrdup(target) : xformat("%s_%s", target, stem);
  char *word = escape_identifier(both);
  char *name = strcmp(word, both) == 0
                   ? xformat("%s_generated_test", word)
                   : xformat("%s_%04" PRIx16 "_generated_test", word, (uint16_t)hash_text(both, 0));
  free(word);
  free(both);
  free(stem);
  return name;
}

static void test_source_free(struct test_source *generated) {
  VEC_EACH (test, &generated->tests)
    statements_free(&test->statements);
  VEC_FREE(&generated->tests);
  build_target_close(&generated->target);
  free(generated->name);
  free(generated->executable);
  free(generated);
}

/* Names it. Returns why there can be no such source, if there cannot. */
static struct refusal open_source(const struct test_sources *sources,
                                  struct test_source *generated) {
  const struct export_options *options = sources->plan->options;
  struct refusal refusal =
      build_target_open(&generated->target, options->build, generated->original_program);
  if (refusal.reason) return refusal;
  const char *shown = path_shown(options->root, generated->original_source->path);
  if (!escape_is_plain(shown)) return (struct refusal){REFUSAL_UNSAFE_NAME, xstrdup(shown)};
  const char *name = generated->name = name_source(generated);
  generated->executable = xformat("%s/export/%s/%s", options->scratch, name, name);
  if (json_object_get(sources->plan->directory->units, name))
    refusal_set(&refusal, REFUSAL_UNIT_IS_KEPT, name);
  VEC_EACH (other, &sources->all)
    if (strcmp((*other)->name, name) == 0) refusal_set(&refusal, REFUSAL_NAME_TAKEN, name);
  return refusal;
}

/* The generated source for the tests from this one. Null if the case has had to be refused. */
static struct test_source *source_for(struct test_sources *sources, struct exported_case *exported,
                                      const struct debuginfo *debuginfo,
                                      const struct source *original) {
  VEC_EACH (generated, &sources->all)
    if ((*generated)->original_source == original) return *generated;
  struct test_source *generated = xcalloc(1, sizeof *generated);
  *generated = (struct test_source){sources->plan, exported->target->input->invocation->program,
                                    debuginfo, original, .due = true};
  if (refusal_take(&exported->refusal, open_source(sources, generated))) {
    test_source_free(generated);
    return NULL;
  }
  VEC_PUSH(&sources->all, generated);
  return generated;
}

static void print_test(struct test_sources *sources, struct exported_case *exported,
                       struct lifted_run *lifted) {
  struct program *program = &lifted->program;
  struct symbolizer *symbolizer = sources->plan->options->symbolizer;
  const named_addresses_t *modules = &program->memory.modules;
  struct debuginfo *debuginfo =
      debuginfo_of(sources, exported->target->input->invocation->program, modules);
  const struct source *original = debuginfo_source_at(
      debuginfo, program->calls.items[program->input_call].caller - modules->items[0].address);
  if (!original) refusal_set(&exported->refusal, REFUSAL_FOREIGN_SOURCE, NULL);
  struct test_source *generated =
      original ? source_for(sources, exported, debuginfo, original) : NULL;
  if (!generated) return;

  size_t calls = exported->fails ? SIZE_MAX : exported->calls ? exported->calls : 1;
  struct call_selection selection = select_calls(program, &lifted->observation, calls);
  lift_types(program, debuginfo, original, symbolizer);
  struct print_request request = {.program = program,
                                  .observation = &lifted->observation,
                                  .selection = &selection,
                                  .input = &exported->stored->bytes,
                                  .faults = exported->fails,
                                  .is_cxx = original->is_cxx,
                                  .headers = &original->headers,
                                  .symbolizer = symbolizer};
  struct printed_test test = {exported, .last_role = exported->fails ? STATEMENT_CALL
                                                                     : STATEMENT_OBJECT_CHECK};
  refusal_take(&exported->refusal, print_program(&request, &test.statements));
  VEC_PUSH(&generated->tests, test);
  call_selection_free(&selection);
}

/* The run starts where the program does, since the calls that prepare for the input count too. */
static void record_and_print(struct test_sources *sources, struct exported_case *exported) {
  struct executor *executor = executors_current(sources->plan->options->executors);
  struct target *target = exported->target;
  if (exported->has_script) {
    char *name = xformat("%s_calls", exported->name);
    free(exported->name);
    exported->name = name;
  }
  if (!target->from_start) fork_point_close(executor, target, MODE_SANITIZER);
  target->from_start = true;
  bool hangs =
      exported->fails && fault_class_of_kind(exported->stored->finding) == FAULT_CLASS_HANG;
  struct run run = executor_run(
      executor, target, MODE_SANITIZER, &exported->stored->bytes,
      (struct run_options){BATCH_TRACE_CALLS, .cpu_limit_ms = hangs ? EXPORT_HANG_CPU_MS : 0});
  struct lifted_run lifted = lift_run(&run);
  if (lifted.program.input_call == lifted.program.calls.count ||
      !lifted.program.memory.modules.count)
    refusal_set(&exported->refusal, REFUSAL_NO_CALLS, NULL);
  else
    print_test(sources, exported, &lifted);
  lifted_run_free(&lifted);
}

static enum refusal_reason validate_test(const struct test_source *generated,
                                         const struct exported_case *exported) {
  struct validation validation = {exported->target->input->invocation,
                                  .program = generated->executable};
  strings_add(&validation.arguments, exported->name);
  struct validation_result seen = validation_run(generated->plan->options, &validation);
  bytes_free(&seen.output);
  validation_free(&validation);
  if (seen.refusal) return seen.refusal;
  if (exported->fails)
    return exported->leaks || seen.faulted ? REFUSAL_NONE : REFUSAL_FAULT_NOT_IN_CALLS;
  return seen.faulted ? REFUSAL_CALLS_CRASH : seen.status ? REFUSAL_RESULTS_DIFFER : REFUSAL_NONE;
}

/* A test that fails loses its assertions on objects, which may be what varies, and is built again.
 */
static void validate_tests(struct test_source *generated) {
  generated->due = false;
  VEC_EACH (test, &generated->tests) {
    if (test->exported->refusal.reason || test->passed) continue;
    struct refusal cause = {.reason = validate_test(generated, test->exported)};
    test->passed = !cause.reason;
    if (cause.reason && test->last_role == STATEMENT_OBJECT_CHECK) {
      test->last_role = STATEMENT_RESULT_CHECK;
      generated->due = true;
    } else if (cause.reason) {
      refusal_take(&test->exported->refusal,
                   (struct refusal){REFUSAL_FAILS_ALONE, refusal_text(&cause)});
    }
  }
}

static void build_if_due(void *context, size_t index) {
  struct test_source *generated = ((struct test_source **)context)[index];
  if (generated->due) test_source_build(generated);
}

static void describe_sources(const struct test_source *generated, json_t *unit) {
  json_t *left_out = json_array(), *objects = json_array();
  VEC_EACH (source, debuginfo_sources(generated->debuginfo)) {
    const char *word = test_source_link_word(generated, source);
    const char *shown = path_shown(generated->plan->options->root, source->path);
    bool links = test_source_links(generated, source);
    if (word && links && escape_is_plain(word)) json_array_append_new(objects, json_string(word));
    if (word && !links && escape_is_plain(shown))
      json_array_append_new(left_out, json_string(shown));
  }
  json_object_set_new(unit, "left_out", left_out);
  json_object_set_new(unit, "objects", objects);
}

static char *add_script(struct export_directory *directory, json_t *unit, const char *name,
                        const struct exported_case *failing) {
  json_t *view = json_pack("{s:O, s:O}", "name", json_object_get(unit, "name"), "source",
                           json_object_get(unit, "source"));
  if (failing) json_object_set_new(view, "failing", json_string(failing->name));
  char *error = export_directory_add_rendered(directory, unit, name, "calls.sh", view);
  json_decref(view);
  return error;
}

static char *add_source(struct export_plan *plan, const struct test_source *generated) {
  json_t *view = test_source_view(generated);
  if (!json_array_size(json_object_get(view, "tests"))) {
    json_decref(view);
    return NULL;
  }
  json_t *unit = export_directory_add_unit(plan->directory, generated->name);
  char *file = test_source_file_name(generated),
       *directory = path_parent(generated->original_source->path);
  build_target_describe(&generated->target, plan->options->build, unit);
  describe_sources(generated, unit);
  json_object_set_new(unit, "source", json_string(file));
  json_object_set_new(unit, "cxx", json_boolean(generated->original_source->is_cxx));
  json_object_set_new(unit, "directory",
                      text_into_json(path_between(plan->options->root, directory)));
  char *error = export_directory_add_rendered(plan->directory, unit, file, "calls.c", view);
  bool has_script = false;
  VEC_EACH (test, &generated->tests) {
    struct exported_case *exported = test->exported;
    if (exported->refusal.reason) continue;
    char *script = xformat("%s.sh", exported->fails ? exported->name : generated->name);
    if (!error && (exported->fails || !has_script))
      error = add_script(plan->directory, unit, script, exported->fails ? exported : NULL);
    has_script |= !exported->fails;
    exported_case_register(exported, unit, script);
    free(script);
  }
  free(directory);
  free(file);
  json_decref(view);
  return error;
}

static bool needs_calls(const struct exported_case *exported) {
  return exported->chosen && !exported->refusal.reason && !exported->has_calls &&
         (!exported->has_script || exported->is_weak);
}

char *export_source_tests(struct export_plan *plan) {
  struct test_sources sources = {.plan = plan};
  VEC_EACH (exported, &plan->cases)
    if (needs_calls(exported) && !process_interrupted()) record_and_print(&sources, exported);
  for (int round = 0; round < 2; round++) {
    pool_for(plan->options->executors->pool, sources.all.count, build_if_due, sources.all.items);
    VEC_EACH (generated, &sources.all)
      validate_tests(*generated);
  }
  char *error = NULL;
  VEC_EACH (generated, &sources.all) {
    if (!error) error = add_source(plan, *generated);
    test_source_free(*generated);
  }
  VEC_EACH (opened, &sources.opened)
    debuginfo_close(opened->debuginfo);
  VEC_FREE(&sources.opened);
  VEC_FREE(&sources.all);
  return error;
}
