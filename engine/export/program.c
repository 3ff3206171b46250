#include "engine/export/program.h"

#include "engine/export/preamble.h"
#include "engine/export/spell.h"
#include "report/formats/template.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/process.h"
#include "support/recipe.h"

#include <string.h>

enum { BUILD_TIMEOUT_MS = 600 * 1000 };

char *program_file_name(const struct program *program) {
  return xformat("%s.%s", program->name, program->source->is_cxx ? "cpp" : "c");
}

static json_t *test_view(const struct written_test *test) {
  const struct draft *draft = test->draft;
  json_t *lines = json_array();
  VEC_EACH (line, &test->listing)
    if (line->depth <= test->depth) json_array_append_new(lines, json_string_nocheck(line->text));
  return json_pack("{s:s, s:o, s:o, s:o, s:b}", "name", draft->name, "purpose",
                   text_into_json(spell_comment(draft->purpose)), "origin",
                   text_into_json(spell_comment(draft->stored->origin)), "lines", lines, "fails",
                   draft->fails);
}

json_t *program_view(const struct program *program) {
  const char *path = program->source->path;
  json_t *tests = json_array();
  VEC_EACH (test, &program->tests)
    if (!test->draft->refusal) json_array_append_new(tests, test_view(test));
  struct bytes source = {0};
  file_read(path, &source);
  char *preamble = preamble_of(bytes_text(&source));
  json_t *view = json_pack(
      "{s:o, s:s, s:b, s:o, s:o}", "original",
      text_into_json(spell_comment(workspace_shown_path(program->export->workspace, path))), "file",
      path_name(path), "whole", program->whole, "preamble", json_string_nocheck(preamble), "tests",
      tests);
  free(preamble);
  bytes_free(&source);
  return view;
}

bool program_links(const struct program *program, const struct source *source) {
  if (source == program->source || source->has_main) return false;
  const struct site_info *site =
      sites_function(program->export->workspace->sites[VARIANT_COVERAGE], source->path, "");
  return program->whole || !site || site->role == ROLE_LIBRARY;
}

const char *program_link_word(const struct program *program, const struct source *source) {
  const strings_t *link = &program->target.recipe, *compile = &source->recipe;
  if (!compile->count) return NULL;
  char *object = path_absolute(compile->items[RECIPE_DIRECTORY], compile->items[RECIPE_OUTPUT]);
  const char *word = NULL;
  for (size_t i = RECIPE_ARGUMENTS; i < link->count; i++) {
    char *path = path_absolute(link->items[RECIPE_DIRECTORY], link->items[i]);
    if (strcmp(path, object) == 0 || strcmp(path, source->path) == 0) word = link->items[i];
    free(path);
  }
  free(object);
  return word;
}

static bool is_left_out(const struct program *program, const char *word) {
  VEC_EACH (source, debug_sources(program->debug))
    if (!program_links(program, source) && program_link_word(program, source) == word) return true;
  return false;
}

static strings_t start_command(bool is_cxx) {
  strings_t words = {0};
  char *compiler = path_installed(is_cxx ? "bin/symsan-c++" : "bin/symsan-cc");
  strings_add(&words, compiler);
  free(compiler);
  return words;
}

/* Frees the words. */
static bool run_command(strings_t *words, const strings_t *recipe, const char *output,
                        struct bytes *log) {
  static const char *const ending[] = {
      "-O0", "-w", "-Qunused-arguments", "-ferror-limit=0", "-fno-color-diagnostics", "-o"};
  for (size_t i = 0; i < COUNT_OF(ending); i++)
    strings_add(words, ending[i]);
  strings_add(words, output);
  int status =
      process_run(&(struct command){words->items, recipe->items[RECIPE_DIRECTORY], .output = log,
                                    .errors = log, .timeout_ms = BUILD_TIMEOUT_MS});
  strings_free(words);
  return status == 0;
}

static bool compile(const struct program *program, const char *path, const char *object,
                    struct bytes *log) {
  const strings_t *recipe = &program->source->recipe;
  strings_t words = start_command(program->source->is_cxx);
  char *directory = path_parent(program->source->path);
  strings_addf(&words, "-I%s", directory);
  free(directory);
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++)
    strings_add(&words, recipe->items[i]);
  strings_add(&words, "-c");
  strings_add(&words, path);
  return run_command(&words, recipe, object, log);
}

static bool link_with(const struct program *program, const char *object, struct bytes *log) {
  const strings_t *recipe = &program->target.recipe;
  strings_t words = start_command(true);
  strings_add(&words, object);
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++)
    if (!is_left_out(program, recipe->items[i])) strings_add(&words, recipe->items[i]);
  return run_command(&words, recipe, program->executable, log);
}

static bool write_rendered(const char *path, const char *template, json_t *view,
                           struct bytes *text) {
  char *error = template_render(template, MARKUP_CODE, view, text);
  bool written = !error && file_write(path, text->data, text->size);
  json_decref(view);
  free(error);
  return written;
}

/* `text` receives the source, and `log` the compiler's complaints. */
static bool try_to_build(const struct program *program, struct bytes *text, struct bytes *log) {
  char *directory = path_parent(program->executable), *name = program_file_name(program);
  char *path = path_absolute(directory, name), *object = xformat("%s.o", program->executable);
  char *header = path_absolute(directory, "generated_test.h");
  struct bytes checks = {0};
  bytes_free(text);
  bytes_free(log);
  bool built = directory_make(directory) &&
               write_rendered(header, "export/generated_test.h.in", NULL, &checks) &&
               write_rendered(path, "export/calls.c.in", program_view(program), text) &&
               compile(program, path, object, log) && link_with(program, object, log);
  bytes_free(&checks);
  free(header);
  free(object);
  free(path);
  free(name);
  free(directory);
  return built;
}

/* The test whose function has this line of the source, or null. */
static struct draft *draft_at(const struct program *program, const char *text, unsigned long line) {
  struct draft *found = NULL;
  for (const char *end = NULL; line-- && (end = strchr(text, '\n')); text = end + 1) {
    const char *name = text_after(text, "static void ");
    if (name || text_after(text, "static const struct")) found = NULL;
    VEC_EACH (test, &program->tests)
      if (name && text_after(name, test->draft->name)) found = test->draft;
  }
  return found;
}

/* Refuses the tests that the log finds errors in. Says whether there were any. */
static bool refuse_culprits(const struct program *program, const char *text, const char *log) {
  char *name = program_file_name(program);
  bool any = false;
  for (const char *at = log; (at = strstr(at, name));) {
    at += strlen(name);
    const char *error = memmem(at, strcspn(at, "\n"), " error: ", strlen(" error: "));
    struct draft *draft = error ? draft_at(program, text, strtoul(at + 1, NULL, 10)) : NULL;
    if (!draft) continue;
    draft_refuse(draft, "its calls do not compile:%.*s", (int)strcspn(error, "\n"), error);
    any = true;
  }
  free(name);
  return any;
}

static bool has_tests(const struct program *program) {
  VEC_EACH (test, &program->tests)
    if (!test->draft->refusal) return true;
  return false;
}

void program_build(struct program *program) {
  struct bytes text = {0}, log = {0};
  bool built = false;
  while (!built && has_tests(program)) {
    for (int whole = 0; whole < 2 && !built; whole++) {
      program->whole = whole;
      built = try_to_build(program, &text, &log);
    }
    if (built || refuse_culprits(program, bytes_text(&text), bytes_text(&log))) continue;
    const char *said = bytes_text(&log), *cause = strstr(said, "undefined ");
    cause = text_or(cause, text_or(strstr(said, "error: "), said));
    VEC_EACH (test, &program->tests)
      draft_refuse(test->draft, "its calls do not build: %.*s", (int)strcspn(cause, "\n"), cause);
  }
  bytes_free(&text);
  bytes_free(&log);
}
