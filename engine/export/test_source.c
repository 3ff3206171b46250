#include "engine/export/test_source.h"

#include "engine/export/escape.h"
#include "engine/export/includes.h"
#include "report/formats/template.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/process.h"
#include "support/recipe.h"

#include <string.h>

enum { BUILD_TIMEOUT_MS = 600 * 1000 };

char *test_source_file_name(const struct test_source *generated) {
  return xformat("%s.%s", generated->name, generated->original_source->is_cxx ? "cpp" : "c");
}

static json_t *test_view(const struct printed_test *test) {
  const struct exported_case *exported = test->exported;
  json_t *lines = json_array();
  VEC_EACH (line, &test->statements)
    if (line->role <= test->last_role)
      json_array_append_new(lines, json_string_nocheck(line->text));
  return json_pack("{s:s, s:o, s:o, s:o, s:b}", "name", exported->name, "purpose",
                   text_into_json(escape_comment(exported->purpose)), "origin",
                   text_into_json(escape_comment(exported->stored->origin)), "lines", lines,
                   "fails", exported->fails);
}

json_t *test_source_view(const struct test_source *generated) {
  const char *path = generated->original_source->path;
  json_t *tests = json_array();
  VEC_EACH (test, &generated->tests)
    if (!test->exported->refusal.reason) json_array_append_new(tests, test_view(test));
  struct bytes source = {0};
  file_read(path, &source);
  char *preamble = includes_of(bytes_text(&source));
  json_t *view =
      json_pack("{s:o, s:s, s:b, s:o, s:o}", "original",
                text_into_json(escape_comment(path_shown(generated->plan->options->root, path))),
                "file", path_name(path), "whole", generated->whole, "preamble",
                json_string_nocheck(preamble), "tests", tests);
  free(preamble);
  bytes_free(&source);
  return view;
}

bool test_source_links(const struct test_source *generated, const struct source *source) {
  if (source == generated->original_source || source->has_main) return false;
  const struct site_info *site =
      sites_function(generated->plan->options->sites.of[VARIANT_COVERAGE], source->path, "");
  return generated->whole || !site || site->role == ROLE_LIBRARY;
}

const char *test_source_link_word(const struct test_source *generated,
                                  const struct source *source) {
  const strings_t *link = &generated->target.recipe, *compile = &source->recipe;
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

static bool is_left_out(const struct test_source *generated, const char *word) {
  VEC_EACH (source, debuginfo_sources(generated->debuginfo))
    if (!test_source_links(generated, source) && test_source_link_word(generated, source) == word)
      return true;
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

static bool compile(const struct test_source *generated, const char *path, const char *object,
                    struct bytes *log) {
  const strings_t *recipe = &generated->original_source->recipe;
  strings_t words = start_command(generated->original_source->is_cxx);
  char *directory = path_parent(generated->original_source->path);
  strings_addf(&words, "-I%s", directory);
  free(directory);
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++)
    strings_add(&words, recipe->items[i]);
  strings_add(&words, "-c");
  strings_add(&words, path);
  return run_command(&words, recipe, object, log);
}

static bool link_with(const struct test_source *generated, const char *object, struct bytes *log) {
  const strings_t *recipe = &generated->target.recipe;
  strings_t words = start_command(true);
  strings_add(&words, object);
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++)
    if (!is_left_out(generated, recipe->items[i])) strings_add(&words, recipe->items[i]);
  return run_command(&words, recipe, generated->executable, log);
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
static bool try_to_build(const struct test_source *generated, struct bytes *text,
                         struct bytes *log) {
  char *directory = path_parent(generated->executable), *name = test_source_file_name(generated);
  char *path = path_absolute(directory, name), *object = xformat("%s.o", generated->executable);
  char *header = path_absolute(directory, "generated_test.h");
  struct bytes checks = {0};
  bytes_free(text);
  bytes_free(log);
  bool built = directory_make(directory) &&
               write_rendered(header, "export/generated_test.h.in", NULL, &checks) &&
               write_rendered(path, "export/calls.c.in", test_source_view(generated), text) &&
               compile(generated, path, object, log) && link_with(generated, object, log);
  bytes_free(&checks);
  free(header);
  free(object);
  free(path);
  free(name);
  free(directory);
  return built;
}

/* The test whose function has this line of the source, or null. */
static struct exported_case *case_at(const struct test_source *generated, const char *text,
                                     unsigned long line) {
  struct exported_case *found = NULL;
  for (const char *end = NULL; line-- && (end = strchr(text, '\n')); text = end + 1) {
    const char *name = text_after(text, "static void ");
    if (name || text_after(text, "static const struct")) found = NULL;
    VEC_EACH (test, &generated->tests)
      if (name && text_after(name, test->exported->name)) found = test->exported;
  }
  return found;
}

/* The detail is the first line of what the compiler said. */
static void refuse_with_line(struct exported_case *exported, enum refusal_reason reason,
                             const char *said) {
  refusal_take(&exported->refusal, (struct refusal){reason, xmemdup(said, strcspn(said, "\n"))});
}

/* Refuses the tests that the log finds errors in. Says whether there were any. */
static bool refuse_culprits(const struct test_source *generated, const char *text,
                            const char *log) {
  char *name = test_source_file_name(generated);
  bool any = false;
  for (const char *at = log; (at = strstr(at, name));) {
    at += strlen(name);
    const char *error = memmem(at, strcspn(at, "\n"), " error: ", strlen(" error: "));
    struct exported_case *exported =
        error ? case_at(generated, text, strtoul(at + 1, NULL, 10)) : NULL;
    if (!exported) continue;
    refuse_with_line(exported, REFUSAL_DOES_NOT_COMPILE, error);
    any = true;
  }
  free(name);
  return any;
}

static bool has_tests(const struct test_source *generated) {
  VEC_EACH (test, &generated->tests)
    if (!test->exported->refusal.reason) return true;
  return false;
}

void test_source_build(struct test_source *generated) {
  struct bytes text = {0}, log = {0};
  bool built = false;
  while (!built && has_tests(generated)) {
    for (int whole = 0; whole < 2 && !built; whole++) {
      generated->whole = whole;
      built = try_to_build(generated, &text, &log);
    }
    if (built || refuse_culprits(generated, bytes_text(&text), bytes_text(&log))) continue;
    const char *said = bytes_text(&log), *cause = strstr(said, "undefined ");
    cause = text_or(cause, text_or(strstr(said, "error: "), said));
    VEC_EACH (test, &generated->tests)
      refuse_with_line(test->exported, REFUSAL_DOES_NOT_BUILD, cause);
  }
  bytes_free(&text);
  bytes_free(&log);
}
