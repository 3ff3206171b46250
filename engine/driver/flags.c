#include "engine/driver/flags.h"

#include "engine/driver/includes.h"
#include "roles/names.h"
#include "support/files.h"

#include <ctype.h>
#include <string.h>

static size_t count_included(const struct compilation *compilation, const strings_t *headers) {
  size_t count = 0;
  VEC_EACH (header, headers)
    count += strings_have(&compilation->note.headers, *header);
  return count;
}

static bool is_in_run_program(const struct built *built, const struct compilation *compilation) {
  VEC_EACH (link, &built->links)
    if (link->is_run && linking_takes(link, compilation)) return true;
  return false;
}

static const struct compilation *best_model(const struct built *built, const strings_t *headers,
                                            bool is_cxx) {
  const struct compilation *best = NULL;
  size_t best_score = 0;
  VEC_EACH (compilation, &built->compilations) {
    if (compilation->role > ROLE_TEST || !file_exists(compilation->note.directory)) continue;
    size_t count = count_included(compilation, headers);
    bool is_test = count && compilation->role == ROLE_TEST;
    /* In falling order of weight. */
    size_t score = 1 + (compilation->is_cxx == is_cxx);
    score = 2 * score + is_test;
    score = 2 * score + (is_test && is_in_run_program(built, compilation));
    score = (headers->count + 1) * score + count;
    if (score > best_score) best = compilation, best_score = score;
  }
  return best;
}

/* A driver is written in C99 or C++11, whatever the project keeps to. */
static void add_flag(const char *flag, bool is_same_language, bool is_cxx, strings_t *words) {
  bool is_standard = name_in(flag, "-std=* --std=* -ansi");
  if (name_in(flag, "-Werror* -pedantic* -Dmain=*") || (is_standard && !is_same_language)) return;
  if (name_in(flag, "-ansi *std=*89 *std=*90 *std=*199409 *std=*++98 *std=*++03"))
    flag = is_cxx ? "-std=gnu++11" : "-std=gnu99";
  strings_add(words, flag);
}

/* They come last in the search, so they change nothing that is found without them. */
static void add_other_directories(const struct built *built, const strings_t *headers,
                                  strings_t *words) {
  strings_t all = {0};
  VEC_EACH (compilation, &built->compilations) {
    if (compilation->role > ROLE_TEST || !count_included(compilation, headers)) continue;
    strings_t directories = include_directories(compilation, "*");
    VEC_EACH (directory, &directories)
      strings_add_once(&all, *directory);
    strings_free(&directories);
  }
  /* For <lib/part.h>, where no compilation shows the way. */
  VEC_EACH (header, headers) {
    char *directory = path_parent(*header);
    for (char *end; path_below(built->layout.top, directory) && (end = strrchr(directory, '/'));
         *end = 0)
      strings_add_once(&all, directory);
    free(directory);
  }
  strings_add_once(&all, built->directory);
  VEC_EACH (directory, &all)
    strings_addf(words, "-idirafter%s", *directory);
  strings_free(&all);
}

/* A single-file library has its definitions behind a macro, such as STB_IMAGE_IMPLEMENTATION. */
static void define_implementation(const char *header, strings_t *definitions) {
  static const char suffix[] = "_IMPLEMENTATION";
  struct bytes text = {0};
  file_read(header, &text);
  const char *source = bytes_text(&text);
  for (const char *at = source; (at = strstr(at, suffix)); at += strlen(suffix)) {
    const char *start = at, *end = at + strlen(suffix), *line = at;
    while (start > source && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
      start--;
    while (line > source && line[-1] != '\n')
      line--;
    char *before = xmemdup(line, start - line);
    if (name_in(before, "#*ifdef? #*if?defined[(\t]") && !isalnum((unsigned char)*end) &&
        *end != '_')
      strings_addf(definitions, "%.*s", (int)(end - start), start);
    free(before);
  }
  bytes_free(&text);
}

static bool is_compiled(const struct built *built, const char *header) {
  VEC_EACH (compilation, &built->compilations)
    if (strings_have(&compilation->note.headers, header)) return true;
  return false;
}

struct flags flags_choose(const struct built *built, const strings_t *headers, bool is_cxx) {
  const struct compilation *model = best_model(built, headers, is_cxx);
  struct flags flags = {.directory = model ? model->note.directory : built->directory};
  if (model) {
    VEC_EACH (flag, &model->note.flags)
      add_flag(*flag, model->is_cxx == is_cxx, is_cxx, &flags.words);
  }
  add_other_directories(built, headers, &flags.words);
  VEC_EACH (header, headers)
    if (!is_compiled(built, *header)) define_implementation(*header, &flags.definitions);
  VEC_EACH (macro, &flags.definitions)
    strings_addf(&flags.words, "-D%s", *macro);
  strings_add(&flags.words, "-w");
  strings_add(&flags.words, "-Qunused-arguments");
  return flags;
}
