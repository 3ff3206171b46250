#include "engine/discover/ctest_overlay.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <errno.h>
#include <math.h>

enum {
  CMAKE_DEFAULT_TIMEOUT_S = 1500, /* what include(CTest) sets if the project does not */
  MAX_TIMEOUT_S = 10000000,       /* CTest's own for a test with none */
  KEPT_OUTPUT_BYTES = 1 << 22,    /* of each test, for reading its cases; CTest would keep 1 KiB */
};

static double allowance_s(double own_s, double test_timeout_s) {
  return ceil(fmin(fmax(own_s * OWN_TIMEOUT_FACTOR, test_timeout_s), MAX_TIMEOUT_S));
}

double ctest_default_timeout_s(double test_timeout_s, double open_timeout_s) {
  static const char key[] = "\nTimeOut:";
  struct bytes settings = {0};
  file_read("DartConfiguration.tcl", &settings);
  const char *line = strstr(bytes_text(&settings), key);
  double own_s = line ? strtod(line + strlen(key), NULL) : 0;
  bytes_free(&settings);
  bool is_open = own_s <= 0 || own_s == CMAKE_DEFAULT_TIMEOUT_S;
  return is_open ? allowance_s(0, open_timeout_s) : allowance_s(own_s, test_timeout_s);
}

/* Appends text that stands between the quotes of an argument in CMake's language. */
static void append_escaped(struct bytes *script, const char *text) {
  for (; *text; text++)
    bytes_printf(script, "%s%c", strchr("\\\"$", *text) ? "\\" : "", *text);
}

static void append_call(struct bytes *script, const char *start, const char *argument) {
  bytes_printf(script, "%s\"", start);
  append_escaped(script, argument);
  bytes_printf(script, "\")\n");
}

/* CTest adds to a list of variables or patterns, and replaces a number. */
static void set_property(struct bytes *script, const struct listed_test *test, const char *name,
                         char *value) {
  bytes_printf(script, "set_tests_properties(\"");
  append_escaped(script, test->name);
  bytes_printf(script, "\" PROPERTIES %s ", name);
  append_call(script, "", value);
  free(value);
}

/* A property goes to all tests of a name. So those that share one get no number, and the longest of
 * their limits. */
static void set_properties(struct bytes *script, const struct ctest_list *list,
                           double test_timeout_s) {
  struct table uses = {0}, limits = {0};
  VEC_EACH (test, &list->tests)
    ++*table_at(&uses, hash_text(test->name, 0));
  for (size_t i = 0; i < list->tests.count; i++) {
    const struct listed_test *test = &list->tests.items[i];
    uint64_t name = hash_text(test->name, 0), *limit = table_at(&limits, name);
    if (table_get(&uses, name) == 1)
      set_property(script, test, "ENVIRONMENT", xformat(CTEST_NUMBER_VARIABLE "=%zu", i + 1));
    double limit_s = allowance_s(test->timeout_s, test_timeout_s);
    if (test->timeout_s > 0 && limit_s > (double)*limit) {
      *limit = (uint64_t)limit_s;
      set_property(script, test, "TIMEOUT", xformat("%.0f", limit_s));
    }
    double after_s = json_number_value(json_object_get(test->timeout_after_match, "timeout"));
    /* A pattern must come with it; this one matches nothing, and the test's own still hold. */
    if (after_s > 0)
      set_property(script, test, "TIMEOUT_AFTER_MATCH",
                   xformat("%.0f;$a", allowance_s(after_s, test_timeout_s)));
  }
  table_free(&uses);
  table_free(&limits);
}

/* The project's own CTestCustom file holds, and its commands still run in the build directory. */
static void customize(struct bytes *script, const char *build) {
  const char *own = file_exists("CTestCustom.cmake") ? "CTestCustom.cmake" : "CTestCustom.ctest";
  if (file_exists(own)) {
    append_call(script, "set(CMAKE_CURRENT_BINARY_DIR ", build);
    bytes_printf(script,
                 "include(\"${CMAKE_CURRENT_BINARY_DIR}/%s\")\n"
                 "foreach(commands CTEST_CUSTOM_PRE_TEST CTEST_CUSTOM_POST_TEST)\n"
                 "  if(${commands})\n"
                 "    list(TRANSFORM ${commands} PREPEND\n"
                 "         \"env -C \\\"${CMAKE_CURRENT_BINARY_DIR}\\\" \")\n"
                 "  endif()\n"
                 "endforeach()\n",
                 own);
  }
  bytes_printf(script, "set(CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE %d)\n", KEPT_OUTPUT_BYTES);
  bytes_printf(script, "set(CTEST_CUSTOM_MAXIMUM_FAILED_TEST_OUTPUT_SIZE %d)\n", KEPT_OUTPUT_BYTES);
}

static void write_script(const char *directory, const char *name, struct bytes *script) {
  char *path = path_absolute(directory, name);
  if (!directory_make(directory) || !file_write(path, script->data, script->size))
    die("cannot write %s: %s", path, strerror(errno));
  free(path);
  bytes_free(script);
}

void ctest_overlay_write(const char *directory, const struct ctest_list *list,
                         double test_timeout_s) {
  char *build = path_absolute(NULL, ".");
  struct bytes tests = {0}, custom = {0};
  append_call(&tests, "subdirs(", build);
  set_properties(&tests, list, test_timeout_s);
  write_script(directory, "CTestTestfile.cmake", &tests);
  customize(&custom, build);
  write_script(directory, "CTestCustom.cmake", &custom);
  free(build);
}
