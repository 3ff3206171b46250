/* Records each case's calls, gathers them into programs, and keeps the tests that then pass. */
#include "engine/export/program.h"

#include "engine/discover/survey.h"
#include "engine/execute/executor.h"
#include "engine/export/rehearsal.h"
#include "engine/export/spell.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

#include <inttypes.h>

/* For a run that hangs. Whatever it has logged by then is all that is needed. */
enum { HANG_LIMIT_MS = 2000 };

struct opened_debug {
  const char *program;
  struct debug *debug;
};

struct programs {
  struct export *export;
  VEC(struct opened_debug) debugs;
  VEC(struct program *) all;
};

static struct debug *debug_of(struct programs *programs, const char *program,
                              const struct story *story) {
  VEC_EACH (opened, &programs->debugs)
    if (strcmp(opened->program, program) == 0) return opened->debug;
  struct debug *debug = debug_open(&story->modules);
  VEC_PUSH(&programs->debugs, (struct opened_debug){program, debug});
  return debug;
}

/* "test" in a file's name is also what makes it test code to the pass. */
static char *name_program(const struct program *program) {
  const char *file = path_name(program->source->path), *target = program->target.name;
  char *stem = xmemdup(file, strcspn(file, "."));
  char *both = strstr(target, stem) ? xstrdup(target) : xformat("%s_%s", target, stem);
  char *word = spell_identifier(both);
  char *name = strcmp(word, both) == 0
                   ? xformat("%s_generated_test", word)
                   : xformat("%s_%04" PRIx16 "_generated_test", word, (uint16_t)hash_text(both, 0));
  free(word);
  free(both);
  free(stem);
  return name;
}

static void program_free(struct program *program) {
  VEC_EACH (test, &program->tests)
    listing_free(&test->listing);
  VEC_FREE(&program->tests);
  target_close(&program->target);
  free(program->name);
  free(program->executable);
  free(program);
}

/* Returns null, or why there can be none. */
static char *open_program(const struct programs *programs, struct program *program) {
  const struct export *export = programs->export;
  char *refusal = target_open(&program->target, export->workspace, program->original);
  if (refusal) return refusal;
  const char *shown = workspace_shown_path(export->workspace, program->source->path);
  if (!spell_is_plain(shown)) return xformat("a build file cannot safely name %s", shown);
  program->name = name_program(program);
  program->executable =
      xformat("%s/export/%s/%s", export->workspace->scratch, program->name, program->name);
  if (json_object_get(export->folder.units, program->name))
    return xformat("%s is being left as it is", program->name);
  VEC_EACH (other, &programs->all)
    if (strcmp((*other)->name, program->name) == 0)
      return xformat("another program is named %s", program->name);
  return NULL;
}

static struct program *program_for(struct programs *programs, struct draft *draft,
                                   const struct subject *subject) {
  VEC_EACH (program, &programs->all)
    if ((*program)->source == subject->source) return *program;
  struct program *program = xcalloc(1, sizeof *program);
  *program = (struct program){programs->export, draft->stored->input->invocation->program,
                              subject->debug, subject->source, .due = true};
  draft->refusal = open_program(programs, program);
  if (draft->refusal) {
    program_free(program);
    return NULL;
  }
  VEC_PUSH(&programs->all, program);
  return program;
}

static void write_test(struct programs *programs, struct draft *draft, struct story *story) {
  struct debug *debug = debug_of(programs, draft->stored->input->invocation->program, story);
  uint64_t caller = story->steps.items[story->first].caller - story->modules.items[0].address;
  struct subject subject = {story,
                            debug,
                            debug_source_at(debug, caller),
                            programs->export->workspace->symbolizer,
                            &draft->stored->bytes,
                            draft->fails};
  if (!subject.source) {
    draft_refuse(draft, "its test is not in the program's own sources");
    return;
  }
  struct program *program = program_for(programs, draft, &subject);
  if (!program) return;
  struct written_test test = {draft, .depth = draft->fails ? DEPTH_CALLS : DEPTH_OBJECTS};
  story_keep(story, draft->fails ? SIZE_MAX : draft->calls ? draft->calls : 1);
  draft->refusal = listing_write(&subject, &test.listing);
  VEC_PUSH(&program->tests, test);
}

/* The run starts where the program does, since the calls that prepare for the input count too. */
static void record(struct programs *programs, struct draft *draft) {
  const struct workspace *workspace = programs->export->workspace;
  struct input *input = draft->stored->input;
  if (draft->has_script) {
    char *name = xformat("%s_calls", draft->name);
    free(draft->name);
    draft->name = name;
  }
  if (!input->late) survey_close_origin(workspace, input, MODE_CHECKED);
  input->late = true;
  bool hangs = draft->fails && strcmp(text_or(draft->stored->finding, ""), "hang") == 0;
  struct run run = executor_run(
      workspace_executor(workspace), input, MODE_CHECKED, &draft->stored->bytes,
      (struct run_options){BATCH_TRACE_CALLS, .cpu_limit_ms = hangs ? HANG_LIMIT_MS : 0});
  struct story story = story_read(run.details);
  if (story.first == story.steps.count || !story.modules.count)
    draft_refuse(draft, "no test code calls the library with it");
  else
    write_test(programs, draft, &story);
  story_free(&story);
}

/* Returns null, or what went wrong. */
static char *try_test(const struct program *program, const struct draft *draft) {
  struct rehearsal rehearsal = {draft->stored->input->invocation, .program = program->executable};
  struct observation seen = {0};
  bool stable = false;
  strings_add(&rehearsal.arguments, draft->name);
  const char *refusal = rehearsal_run_twice(program->export->workspace, &rehearsal, &seen, &stable);
  if (!refusal && draft->fails && !draft->leaks && !seen.faulted)
    refusal = "they do not show the fault";
  if (!refusal && !draft->fails && seen.faulted) refusal = "they crash";
  if (!refusal && !draft->fails && seen.status) refusal = "they give other results";
  bytes_free(&seen.output);
  rehearsal_free(&rehearsal);
  return refusal ? xformat("its calls are not the whole of its test: on their own, %s", refusal)
                 : NULL;
}

/* A test that fails gets one more try, with no checks of objects: those may be what varies. */
static void try_tests(struct program *program) {
  program->due = false;
  VEC_EACH (test, &program->tests) {
    if (test->draft->refusal || test->passed) continue;
    char *refusal = try_test(program, test->draft);
    test->passed = !refusal;
    if (refusal && test->depth == DEPTH_OBJECTS) {
      test->depth = DEPTH_RESULTS;
      program->due = true;
    } else if (refusal) {
      draft_refuse(test->draft, "%s", refusal);
    }
    free(refusal);
  }
}

static void build_if_due(void *context, size_t index) {
  struct program *program = ((struct program **)context)[index];
  if (program->due) program_build(program);
}

static void describe_sources(const struct program *program, json_t *unit) {
  json_t *left_out = json_array(), *objects = json_array();
  VEC_EACH (source, debug_sources(program->debug)) {
    const char *word = program_link_word(program, source);
    const char *shown = workspace_shown_path(program->export->workspace, source->path);
    bool links = program_links(program, source);
    if (word && links && spell_is_plain(word)) json_array_append_new(objects, json_string(word));
    if (word && !links && spell_is_plain(shown))
      json_array_append_new(left_out, json_string(shown));
  }
  json_object_set_new(unit, "left_out", left_out);
  json_object_set_new(unit, "objects", objects);
}

static char *add_script(struct folder *folder, json_t *unit, const char *name,
                        const struct draft *failing) {
  json_t *view = json_pack("{s:O, s:O}", "name", json_object_get(unit, "name"), "source",
                           json_object_get(unit, "source"));
  if (failing) json_object_set_new(view, "failing", json_string(failing->name));
  char *error = folder_add_rendered(folder, unit, name, "calls.sh", view);
  json_decref(view);
  return error;
}

static char *add_program(struct export *export, const struct program *program) {
  json_t *view = program_view(program);
  if (!json_array_size(json_object_get(view, "tests"))) {
    json_decref(view);
    return NULL;
  }
  json_t *unit = folder_add_unit(&export->folder, program->name);
  char *file = program_file_name(program), *directory = path_parent(program->source->path);
  target_describe(&program->target, export->workspace, unit);
  describe_sources(program, unit);
  json_object_set_new(unit, "source", json_string(file));
  json_object_set_new(unit, "cxx", json_boolean(program->source->is_cxx));
  json_object_set_new(unit, "directory",
                      text_into_json(path_between(export->workspace->settings->root, directory)));
  char *error = folder_add_rendered(&export->folder, unit, file, "calls.c", view);
  bool has_script = false;
  VEC_EACH (test, &program->tests) {
    struct draft *draft = test->draft;
    if (draft->refusal) continue;
    char *script = xformat("%s.sh", draft->fails ? draft->name : program->name);
    if (!error && (draft->fails || !has_script))
      error = add_script(&export->folder, unit, script, draft->fails ? draft : NULL);
    has_script |= !draft->fails;
    draft_register(draft, unit, script);
    free(script);
  }
  free(directory);
  free(file);
  json_decref(view);
  return error;
}

static bool needs_calls(const struct draft *draft) {
  return draft->chosen && !draft->refusal && !draft->has_calls &&
         (!draft->has_script || draft->is_thin);
}

char *export_programs(struct export *export) {
  struct programs programs = {.export = export};
  VEC_EACH (draft, &export->drafts)
    if (needs_calls(draft) && !process_interrupted()) record(&programs, draft);
  for (int round = 0; round < 2; round++) {
    pool_for(export->workspace->pool, programs.all.count, build_if_due, programs.all.items);
    VEC_EACH (program, &programs.all)
      try_tests(*program);
  }
  char *error = NULL;
  VEC_EACH (program, &programs.all) {
    if (!error) error = add_program(export, *program);
    program_free(*program);
  }
  VEC_EACH (opened, &programs.debugs)
    debug_close(opened->debug);
  VEC_FREE(&programs.debugs);
  VEC_FREE(&programs.all);
  return error;
}
