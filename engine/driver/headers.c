#include "engine/driver/headers.h"

#include "engine/driver/includes.h"
#include "engine/driver/installed.h"
#include "engine/driver/walk.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

#define CXX_HEADERS "*.hh *.hpp *.hxx *.h++ *.H"
#define HEADERS "*.h " CXX_HEADERS

static const char private_parts[] =
    "*private* *internal* detail details impl *[-_]impl.* *_p.h "
    "*[-_]priv.* third[-_]party 3rdparty vendor extern external deps";
static const char other_directories[] =
    "example* sample* demo* doc docs bench* fuzz* contrib tools";

static bool has_part(const struct built *built, const char *path, const char *patterns) {
  const char *at = text_or(path_below(built->layout.top, path), path_name(path));
  for (size_t length; *at; at += length + (at[length] == '/')) {
    length = strcspn(at, "/");
    if (part_in(at, length, patterns)) return true;
  }
  return false;
}

static bool is_library_header(const struct built *built, const char *path) {
  return name_in(path_name(path), HEADERS) && built_role(built, path, "", "") == ROLE_LIBRARY &&
         file_exists(path);
}

static bool seems_public(const struct built *built, const char *path) {
  return is_library_header(built, path) && !has_part(built, path, private_parts);
}

/* Leaves only the headers in a directory named include, if there are any. */
static void prefer_include_directory(const struct built *built, strings_t *headers) {
  strings_t inside = {0};
  VEC_EACH (header, headers)
    if (has_part(built, *header, "include inc")) strings_add(&inside, *header);
  if (!inside.count) return;
  strings_free(headers);
  *headers = inside;
}

/* Test helpers and sources of the library that the test includes are looked through. So are private
 * headers, with `through_private`. */
static void add_included(const struct built *built, const struct compilation *compilation,
                         bool through_private, strings_t *headers) {
  strings_t files = {0};
  strings_add(&files, compilation->note.source);
  for (size_t i = 0; i < files.count; i++) {
    strings_t included = direct_includes(compilation, files.items[i]);
    VEC_EACH (file, &included) {
      if (strings_have(&files, *file)) continue;
      enum role role = built_role(built, *file, "", "");
      if (role == ROLE_TEST ||
          (role == ROLE_LIBRARY && (through_private || !has_part(built, *file, private_parts))))
        strings_add(&files, *file);
      if (seems_public(built, *file)) strings_add_once(headers, *file);
    }
    strings_free(&included);
  }
  strings_free(&files);
}

static strings_t included_by_tests(const struct built *built) {
  strings_t headers = {0};
  for (int through_private = 0; through_private < 2 && !headers.count; through_private++)
    VEC_EACH (compilation, &built->compilations)
      if (compilation->role == ROLE_TEST)
        add_included(built, compilation, through_private, &headers);
  return headers;
}

static bool is_part_of_program(const struct built *built, const struct compilation *compilation) {
  bool of_program = false;
  VEC_EACH (link, &built->links) {
    if (!linking_takes(link, compilation)) continue;
    if (link->is_shared) return false;
    of_program = true;
  }
  return of_program;
}

/* A project that builds a program and no library has none, unless the program is an example. */
static strings_t of_untested_library(const struct built *built) {
  strings_t headers = {0};
  bool has_sources = false;
  VEC_EACH (compilation, &built->compilations) {
    if (compilation->role != ROLE_LIBRARY ||
        has_part(built, compilation->note.source, other_directories))
      continue;
    has_sources = true;
    if (!is_part_of_program(built, compilation)) add_included(built, compilation, false, &headers);
  }
  if (!has_sources && (built->is_configured || built->compilations.count)) {
    strings_t files = walk_tree(built->root, other_directories);
    VEC_EACH (file, &files)
      if (seems_public(built, *file)) strings_add(&headers, *file);
    strings_free(&files);
  }
  prefer_include_directory(built, &headers);
  return headers;
}

static strings_t installed(const struct built *built) {
  strings_t files = installed_files(built->directory, &built->files), headers = {0};
  VEC_EACH (file, &files)
    if (seems_public(built, *file)) strings_add_once(&headers, *file);
  strings_free(&files);
  return headers;
}

/* As for `library-code`, a pattern matches a path, a directory above it, or a file's name. */
static bool names_header(const struct built *built, const char *pattern, const char *path) {
  char *relative = path_between(built->root, path);
  char *plain = xstrdup(text_or(text_after(pattern, "./"), pattern));
  if (strlen(plain) > 1 && plain[strlen(plain) - 1] == '/') plain[strlen(plain) - 1] = 0;
  bool matches = !fnmatch(plain, *plain == '/' ? path : relative, FNM_LEADING_DIR) ||
                 !fnmatch(plain, path_name(path), 0);
  free(plain);
  free(relative);
  return matches;
}

/* "json_*" is meant for functions, though it matches json_private.h too. */
static bool may_name_header(const char *pattern) {
  return strpbrk(pattern, "./") || !strpbrk(pattern, "*?[:");
}

static strings_t named(const struct built *built, const strings_t *patterns, strings_t *others) {
  strings_t headers = {0}, files = {0};
  if (patterns->count) files = walk_tree(built->layout.top, "");
  VEC_EACH (file, &built->files)
    if (!path_below(built->layout.top, *file) || built->layout.build) strings_add(&files, *file);
  VEC_EACH (pattern, patterns) {
    bool names_any = false;
    VEC_EACH (file, &files) {
      if (!may_name_header(*pattern) || !name_in(path_name(*file), HEADERS) ||
          !names_header(built, *pattern, *file))
        continue;
      names_any = true;
      strings_add_once(&headers, *file);
    }
    if (!names_any) strings_add(others, *pattern);
  }
  strings_free(&files);
  return headers;
}

/* A header named .h is C++ if only C++ includes it, or if nothing does and there is no C. */
static enum language language_of(const struct built *built, const char *header) {
  if (name_in(path_name(header), CXX_HEADERS)) return LANGUAGE_CXX;
  bool includes[LANGUAGE_COUNT] = {0}, has[LANGUAGE_COUNT] = {0};
  VEC_EACH (compilation, &built->compilations) {
    includes[compilation->is_cxx] |= strings_have(&compilation->note.headers, header);
    has[compilation->is_cxx] |= compilation->role == ROLE_LIBRARY;
  }
  if (includes[LANGUAGE_C] || includes[LANGUAGE_CXX])
    return includes[LANGUAGE_C] ? LANGUAGE_C : LANGUAGE_CXX;
  struct bytes text = {0};
  file_read(header, &text);
  const char *source = bytes_text(&text);
  bool looks_cxx = !strstr(source, "__cplusplus") &&
                   (strstr(source, "\nnamespace ") || strstr(source, "\nclass ") ||
                    strstr(source, "\ntemplate") || strstr(source, "std::"));
  bytes_free(&text);
  return looks_cxx || (has[LANGUAGE_CXX] && !has[LANGUAGE_C]) ? LANGUAGE_CXX : LANGUAGE_C;
}

struct public_headers public_headers_find(const struct built *built, const strings_t *patterns,
                                          bool has_tests) {
  struct public_headers result = {0};
  strings_t tested = included_by_tests(built), ordered = {0};
  strings_t headers = named(built, patterns, &result.function_patterns);
  if (!headers.count) headers = installed(built);
  if (!headers.count) {
    VEC_EACH (header, &tested)
      strings_add(&headers, *header);
    prefer_include_directory(built, &headers);
  }
  if (!headers.count && (!has_tests || patterns->count)) headers = of_untested_library(built);

  VEC_EACH (header, &tested)
    if (strings_have(&headers, *header)) strings_add(&ordered, *header);
  VEC_EACH (header, &headers)
    strings_add_once(&ordered, *header);
  VEC_EACH (header, &ordered)
    strings_add(&result.of[language_of(built, *header)], *header);
  strings_free(&ordered);
  strings_free(&headers);
  strings_free(&tested);
  return result;
}

void public_headers_free(struct public_headers *headers) {
  for (int language = 0; language < LANGUAGE_COUNT; language++)
    strings_free(&headers->of[language]);
  strings_free(&headers->function_patterns);
}
