/* What the sources of a test's program are, and which of them a generated source is linked with. */
#include "engine/corpus/committed.h"
#include "engine/driver/step.h"
#include "engine/driver/symbols.h"
#include "engine/export/hosts/details.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/process.h"
#include "support/recipe.h"
#include "support/text.h"

#include <string.h>

/* By which a source with a main runs the tests that others have registered. */
static const char runner_calls[] = "_ZN7testing8UnitTest3RunEv _ZN5Catch7Session3run* "
                                   "_ZN7doctest7Context3runEv";

static bool any_in(const strings_t *symbols, const char *patterns) {
  VEC_EACH (symbol, symbols)
    if (name_in(*symbol, patterns)) return true;
  return false;
}

static bool has_symbol(const char *object, const char *patterns, bool is_defined) {
  members_t members = symbols_read(object);
  bool found = false;
  VEC_EACH (symbols, &members) {
    found |= is_defined ? any_in(&symbols->strong, patterns) || any_in(&symbols->weak, patterns)
                        : any_in(&symbols->undefined, patterns);
    symbols_free(symbols);
  }
  VEC_FREE(&members);
  return found;
}

bool object_defines(const char *object, const char *patterns) {
  return has_symbol(object, patterns, true);
}

bool object_needs(const char *object, const char *patterns) {
  return has_symbol(object, patterns, false);
}

enum role source_role(const struct export_options *options, const struct compilation *compilation) {
  const struct site_info *site =
      sites_function(options->sites.of[VARIANT_COVERAGE], compilation->note.source, "");
  return site && compilation->role == ROLE_LIBRARY ? site->role : compilation->role;
}

bool source_is_test(const struct export_options *options, const struct compilation *compilation) {
  char *manifest = path_absolute(compilation->note.source, "../" MANIFEST_NAME);
  bool is_generated =
      file_exists(manifest) || path_below(options->scratch, compilation->note.source);
  free(manifest);
  return !is_generated && source_role(options, compilation) == ROLE_TEST;
}

/* The notes leave out the system's headers, among which a framework's may be. */
static strings_t all_headers(const struct compilation *compilation) {
  strings_t words = {0}, headers = {0};
  char *clang = step_clang();
  strings_add(&words, clang);
  free(clang);
  strings_add_all(&words, &compilation->note.flags);
  strings_addf(&words, "-x%s", compilation->note.language);
  strings_add_all(&words,
                  &(strings_t){(char *[]){"-w", "-M", "-H", compilation->note.source}, 4, 0});
  struct bytes rule = {0}, tree = {0};
  process_run(&(struct command){words.items, compilation->note.directory, .output = &rule,
                                .errors = &tree});
  strings_add_all(&headers, &compilation->note.headers);
  for (char *rest = (char *)tree.data, *line; (line = text_take_line(&rest));) {
    size_t depth = strspn(line, ".");
    if (!depth || line[depth] != ' ') continue;
    char *path = path_absolute(compilation->note.directory, line + depth + 1);
    strings_add_once(&headers, path);
    free(path);
  }
  bytes_free(&tree);
  bytes_free(&rule);
  strings_free(&words);
  return headers;
}

static const char *word_in_link(const strings_t *recipe, const struct compilation *compilation) {
  const char *file = compilation->is_linked ? compilation->note.source : compilation->note.output;
  const char *word = NULL;
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++) {
    char *path = path_absolute(recipe->items[RECIPE_DIRECTORY], recipe->items[i]);
    if (strcmp(path, file) == 0) word = recipe->items[i];
    free(path);
  }
  return word;
}

/* As helpers.c is to a test that includes helpers.h. */
static bool implements_header(const char *source, const strings_t *headers) {
  const char *name = path_name(source);
  size_t stem = strcspn(name, ".");
  VEC_EACH (header, headers)
    if (strncmp(path_name(*header), name, stem + 1) == 0) return true;
  return false;
}

static void add_companion(struct host *host, const struct compilation *other) {
  struct host_details *details = host->details;
  struct companion companion = {other, .word = word_in_link(&details->target.recipe, other)};
  if (!companion.word) return;
  if (other == details->model) {
    companion.is_left_out = true;
  } else if (object_defines(other->object, "main")) {
    companion.is_only_main = object_needs(other->object, runner_calls);
    companion.is_left_out = !companion.is_only_main && !object_defines(other->object, runner_calls);
    host->has_runner |= !companion.is_left_out;
  } else if (source_role(details->options, other) == ROLE_TEST) {
    companion.least = implements_header(other->note.source, &details->model->note.headers)
                          ? INCLUDES_DIRECTIVES
                          : INCLUDES_SOURCE;
  }
  VEC_PUSH(&details->companions, companion);
}

void host_read_sources(struct host *host) {
  const struct host_details *details = host->details;
  host->headers = all_headers(details->model);
  VEC_EACH (other, &details->built->compilations)
    if (linking_takes(details->link, other)) add_companion(host, other);
}
