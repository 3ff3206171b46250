/* The naming conventions of tests and test frameworks. Each list holds shell patterns with spaces
 * between them, and letter case does not matter. */
#include "roles/paths.h"

#include "roles/names.h"
#include "support/files.h"

#include <ctype.h>
#include <string.h>

static const char framework_directories[] =
    "unity unity-src cmocka cmocka-* googletest googletest-* googlemock gtest gtest-* gmock catch2 "
    "catch2-* doctest doctest-* criterion cpputest cppunit cunit munit acutest cmock unittest++";
static const char framework_files[] =
    "unity.[ch] unity_fixture* unity_internals.h unity_memory.[ch] cmocka*.[ch] cmockery.[ch] "
    "gtest.h gtest-* gtest_main.cc gmock.h gmock-* catch.hpp catch_amalgamated.* doctest.h "
    "minunit.[ch] minicheck.[ch] greatest.h munit.[ch] cutest.[ch] acutest.h utest.h ctest.h "
    "tinytest.[ch] tinytest_macros.h clar.[ch] lest.hpp sput.h minctest.h fct.h";
static const char dependency_directories[] = "_deps vcpkg_installed";
/* Where a build puts the headers of other projects, as CMake's ExternalProject does. */
static const char installed_directories[] = "*prefix *install* extern* third[-_]party deps";
static const char test_directories[] = "t spec specs regress regression";
static const char test_directory_words[] = "test* unittest* utest* selftest* autotest*";
static const char test_file_words[] = "test* *test *tests *testsuite";
static const char ordinary_words[] = "testament* testimon* latest contest* attest* protest* "
                                     "detest* fastest shortest greatest lightest";

static size_t word_length(const char *text, size_t limit) {
  size_t length = 1;
  while (length < limit && isalpha((unsigned char)text[length]) &&
         !(isupper((unsigned char)text[length]) && islower((unsigned char)text[length - 1])))
    length++;
  return length;
}

/* Words end at anything but a letter, and where camel case starts a new one. */
static bool has_word(const char *text, size_t length, const char *patterns) {
  for (size_t at = 0, size; at < length; at += size) {
    size = isalpha((unsigned char)text[at]) ? word_length(text + at, length - at) : 1;
    if (part_in(text + at, size, patterns) && !part_in(text + at, size, ordinary_words))
      return true;
  }
  return false;
}

static bool has_directory(const char *path, bool (*matches)(const char *, size_t, const char *),
                          const char *patterns) {
  for (const char *end; (end = strchr(path, '/')); path = end + 1)
    if (matches(path, end - path, patterns)) return true;
  return false;
}

static bool is_framework(const char *path) {
  const char *name = path_name(path);
  return part_in(name, strlen(name), framework_files) ||
         has_directory(path, part_in, framework_directories);
}

static bool has_test_name(const char *path) {
  const char *name = path_name(path);
  return has_word(name, strlen(name), test_file_words);
}

enum role role_inside_project(const char *relative) {
  if (is_framework(relative)) return ROLE_FRAMEWORK;
  if (has_directory(relative, part_in, dependency_directories)) return ROLE_SYSTEM;
  bool test = has_test_name(relative) || has_directory(relative, part_in, test_directories) ||
              has_directory(relative, has_word, test_directory_words);
  return test ? ROLE_TEST : ROLE_LIBRARY;
}

enum role role_in_test_directory(const char *relative) {
  enum role role = role_inside_project(relative);
  return role == ROLE_LIBRARY ? ROLE_TEST : role;
}

enum role role_in_build_directory(const char *relative, bool implements) {
  enum role role = role_inside_project(relative);
  bool is_installed = !implements && has_directory(relative, part_in, installed_directories);
  return role == ROLE_LIBRARY && is_installed ? ROLE_SYSTEM : role;
}

/* An implementation out here is a single-file library, or a source that the build generated. */
enum role role_outside_project(const char *path, bool implements) {
  if (is_framework(path) || strstr(path, "/boost/test/")) return ROLE_FRAMEWORK;
  if (!implements || has_directory(path, part_in, dependency_directories)) return ROLE_SYSTEM;
  return has_test_name(path) ? ROLE_TEST : ROLE_LIBRARY;
}
