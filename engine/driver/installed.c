#include "engine/driver/installed.h"

#include "engine/driver/walk.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <regex.h>
#include <string.h>

enum { MAKE_TIMEOUT_MS = 20000 };

/* The arguments of a CMake command, from just after its opening parenthesis. */
static strings_t read_arguments(const char *at) {
  strings_t words = {0};
  while (at += strspn(at, " \t\r\n"), *at && *at != ')') {
    struct bytes word = {0};
    bool is_quoted = *at == '"';
    for (at += is_quoted; *at && !strchr(is_quoted ? "\"" : " \t\r\n)", *at); at++) {
      at += *at == '\\' && at[1];
      bytes_append(&word, at, 1);
    }
    at += is_quoted && *at;
    strings_add(&words, bytes_text(&word));
    bytes_free(&word);
  }
  return words;
}

static bool matches_regex(const char *path, const char *pattern) {
  regex_t regex;
  if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0) return false;
  bool matches = regexec(&regex, path, 0, NULL, 0) == 0;
  regfree(&regex);
  return matches;
}

/* A rule that excludes a directory excludes all below it. */
static bool is_excluded(const char *top, const char *path, const char *pattern) {
  char *part = xstrdup(path);
  bool excluded = false;
  for (char *end = strchr(part, 0); !excluded && end > part + strlen(top);
       end = strrchr(part, '/')) {
    *end = 0;
    excluded = matches_regex(part, pattern);
  }
  free(part);
  return excluded;
}

/* `options` follow the files of an INSTALL command, and end in null. */
static bool passes_rules(const char *top, const char *path, char *const *options) {
  bool must_match = false, matches = false;
  for (; *options; options++) {
    must_match |= strcmp(*options, "FILES_MATCHING") == 0;
    if (strcmp(*options, "REGEX") != 0 || !options[1]) continue;
    if (options[2] && strcmp(options[2], "EXCLUDE") == 0 && is_excluded(top, path, options[1]))
      return false;
    matches |= matches_regex(path, options[1]);
  }
  return matches || !must_match;
}

static void add_copied(const char *path, char *const *options, strings_t *files) {
  char *top = path_absolute(NULL, path);
  strings_t below = walk_tree(top, "");
  if (!below.count) strings_add(files, top);
  VEC_EACH (file, &below)
    if (passes_rules(top, *file, options)) strings_add(files, *file);
  strings_free(&below);
  free(top);
}

/* As in: file(INSTALL DESTINATION "..." TYPE DIRECTORY FILES "/a" "/b" FILES_MATCHING REGEX "...")
 */
static void read_install_command(const strings_t *words, strings_t *files) {
  size_t first = 0;
  while (first < words->count && strcmp(words->items[first], "FILES") != 0)
    first++;
  size_t end = ++first;
  while (end < words->count && words->items[end][0] == '/')
    end++;
  for (size_t i = first; i < end; i++)
    add_copied(words->items[i], words->items + end, files);
}

static void read_cmake_script(const char *path, strings_t *files) {
  struct bytes text = {0};
  file_read(path, &text);
  for (const char *at = bytes_text(&text); (at = strchr(at, '\n'));) {
    at += strspn(at, " \t\n");
    const char *install = text_after(at, "file(INSTALL "), *include = text_after(at, "include(\"/");
    if (!install && !include) continue;
    strings_t words = read_arguments(install ? install : at + strlen("include("));
    if (install) read_install_command(&words, files);
    if (include && words.count && strcmp(path_name(words.items[0]), "cmake_install.cmake") == 0)
      read_cmake_script(words.items[0], files);
    strings_free(&words);
  }
  bytes_free(&text);
}

/* Each header is printed where make would find it: in the build directory, or else in srcdir. */
static void ask_make(const char *makefile, strings_t *files) {
  static char rule[] =
      "symsan-headers: ; $(foreach header,$(foreach list,$(filter-out noinst_% nodist_noinst_% "
      "dist_noinst_% check_% EXTRA_% am__%,$(sort $(filter %_HEADERS,$(.VARIABLES)))),"
      "$($(list))),"
      "$(info header=$(firstword $(wildcard $(header)) $(srcdir)/$(header))))";
  char *directory = path_parent(makefile);
  struct bytes output = {0}, errors = {0};
  process_run(&(struct command){.argv = (char *[]){"make", "-s", "-f", "Makefile", "-o", "Makefile",
                                                   "--eval", rule, "symsan-headers", NULL},
                                .directory = directory,
                                .environment = (char *[]){"MAKEFLAGS", "MAKELEVEL", NULL},
                                .output = &output,
                                .errors = &errors,
                                .timeout_ms = MAKE_TIMEOUT_MS});
  for (char *rest = (char *)output.data, *line; (line = text_take_line(&rest));) {
    const char *header = text_after(line, "header=");
    char *path = header ? path_absolute(directory, header) : NULL;
    if (path) strings_add(files, path);
    free(path);
  }
  bytes_free(&errors);
  bytes_free(&output);
  free(directory);
}

static bool installs_headers(const char *makefile) {
  struct bytes text = {0};
  bool installs = file_read(makefile, &text) &&
                  strstr(bytes_text(&text), "generated by automake") &&
                  strstr(bytes_text(&text), "\nHEADERS = ");
  bytes_free(&text);
  return installs;
}

strings_t installed_files(const char *build, const strings_t *build_files) {
  strings_t files = {0};
  char *script = path_absolute(build, "cmake_install.cmake");
  read_cmake_script(script, &files);
  free(script);
  VEC_EACH (file, build_files)
    if (strcmp(path_name(*file), "Makefile") == 0 && installs_headers(*file))
      ask_make(*file, &files);
  return files;
}
