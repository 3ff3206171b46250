#include "engine/discover/ctest.h"

#include "engine/discover/cmake_cache.h"
#include "engine/discover/ctest_overlay.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/table.h"
#include "support/text.h"

#include <errno.h>
#include <libxml/parser.h>
#include <math.h>

enum { PROGRESS_LINES = 4 }; /* at the end of CTest's output, that are looked at */

struct ctest {
  struct ctest_list *list;
  struct cmake_cache cache;
  const char *config; /* or null */
};

static bool is_tests_option(const struct cache_entry *entry) {
  const char *value = entry->value;
  bool off = !strcasecmp(value, "OFF") || !strcasecmp(value, "FALSE") || !strcasecmp(value, "NO") ||
             !strcmp(value, "0");
  return off && strcmp(entry->type, "BOOL") == 0 && strcasestr(entry->name, "TEST") &&
         !text_after(entry->name, "CMAKE_");
}

static char *explain_no_tests(const struct ctest *ctest) {
  static const char otherwise[] = "name the command that runs them: symtest run -- COMMAND";
  const char *option = NULL;
  VEC_EACH (entry, &ctest->cache.entries)
    if (!option && is_tests_option(entry)) option = entry->name;
  char *build = path_absolute(NULL, "."), *message = NULL;
  if (!ctest->cache.entries.count)
    message = xformat("no tests: %s is no CMake build directory. Go to one, or give -C DIR; for "
                      "other builds, %s",
                      build, otherwise);
  else if (option)
    message = xformat("no tests are registered with CTest. The option %s is off: configure with "
                      "-D%s=ON, or %s",
                      option, option, otherwise);
  else
    message = xformat("no tests are registered with CTest. Add enable_testing() and add_test() to "
                      "the project, or %s",
                      otherwise);
  free(build);
  return message;
}

static strings_t base_command(const struct ctest *ctest) {
  strings_t command = {0};
  const char *program = cmake_cache_value(&ctest->cache, "CMAKE_CTEST_COMMAND");
  strings_add(&command, file_exists(program) ? program : "ctest");
  if (ctest->config) {
    strings_add(&command, "-C");
    strings_add(&command, ctest->config);
  }
  return command;
}

static char *list_tests(struct ctest *ctest) {
  strings_t command = base_command(ctest);
  strings_add(&command, "--show-only=json-v1");
  struct bytes output = {0}, errors = {0};
  int status =
      process_run(&(struct command){.argv = command.items, .output = &output, .errors = &errors});
  char *error = NULL;
  if (status == PROCESS_NOT_STARTED)
    error = xformat("cannot run %s: %s. Install CMake", command.items[0], strerror(errno));
  else if (status != 0 || !ctest_list_read(ctest->list, &output))
    error = xformat("ctest cannot list the tests: %s", bytes_text(&errors));
  bytes_free(&output);
  bytes_free(&errors);
  strings_free(&command);
  return error;
}

/* Selects tests by their numbers, since a name would have to become a pattern. */
static void select_tests(const struct ctest *ctest, const strings_t *only, strings_t *command) {
  struct table names = {0};
  struct bytes numbers = {0};
  VEC_EACH (name, only)
    table_add(&names, hash_text(*name, 0));
  size_t matched = 0;
  for (size_t i = 0; i < ctest->list->tests.count; i++) {
    const struct listed_test *test = &ctest->list->tests.items[i];
    if (!table_get(&names, hash_text(text_or(test->stable_name, test->name), 0))) continue;
    bytes_printf(&numbers, ",%zu", i + 1);
    matched++;
  }
  if (matched && matched >= names.count) {
    strings_add(command, "-I");
    strings_addf(command, "0,0,0%s", bytes_text(&numbers));
  }
  bytes_free(&numbers);
  table_free(&names);
}

/* The length of the "[NON-XML-CHAR-0x1B]" or the like that starts here and spells `byte`, or 0. */
static size_t spelled_byte(const char *text, char *byte) {
  const char *digits = text_after(text, "[NON-XML-CHAR-0x");
  if (!digits) digits = text_after(text, "[NON-UTF-8-BYTE-0x");
  char *end = NULL;
  unsigned long value = digits ? strtoul(digits, &end, 16) : 0;
  if (!value || value > UINT8_MAX || *end != ']') return 0;
  *byte = (char)value;
  return end + 1 - text;
}

/* Takes text from CTest's report, and gives it with the bytes that XML cannot hold put back. */
static char *take_text(xmlChar *value) {
  char *text = xstrdup(value ? (const char *)value : ""), *to = text;
  for (const char *from = text; *from; to++) {
    size_t size = spelled_byte(from, to);
    if (!size) *to = *from;
    from += size ? size : 1;
  }
  *to = 0;
  xmlFree(value);
  return text;
}

static char *attribute(const xmlNode *node, const char *name) {
  return take_text(xmlGetProp(node, BAD_CAST name));
}

static struct test_result read_case(const xmlNode *node) {
  char *status = attribute(node, "status"), *time = attribute(node, "time");
  struct test_result test = {.name = attribute(node, "name"), .seconds = strtod(time, NULL)};
  if (strcmp(status, "run") != 0) test.status = strcmp(status, "fail") ? TEST_SKIPPED : TEST_FAILED;
  for (const xmlNode *child = node->children; child; child = child->next) {
    char *message = attribute(child, "message");
    /* CTest counts a test that could not start as failed, though its report says skipped. */
    if (!strcmp(status, "notrun") && *message && strncmp(message, "SKIP_", 5) != 0) {
      test.status = TEST_FAILED;
      if (!test.output) test.output = xstrdup(message);
    }
    if (!test.output && xmlStrEqual(child->name, BAD_CAST "system-out"))
      test.output = take_text(xmlNodeGetContent(child));
    free(message);
  }
  free(status);
  free(time);
  return test;
}

/* CTest's report does not tell a timeout from a failure, but its closing list does. */
static bool timed_out(const char *output, const char *name) {
  char *line = xformat(" - %s (Timeout)", name);
  bool found = strstr(output, line);
  free(line);
  return found;
}

static bool read_report(const char *path, const char *output, struct ctest *ctest,
                        test_results_t *tests) {
  struct bytes text = {0};
  file_read(path, &text);
  xmlDoc *document = xmlReadMemory(bytes_text(&text), (int)text.size, NULL, NULL,
                                   XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                       XML_PARSE_RECOVER | XML_PARSE_HUGE);
  const xmlNode *root = document ? xmlDocGetRootElement(document) : NULL;
  for (const xmlNode *node = root ? root->children : NULL; node; node = node->next) {
    if (!xmlStrEqual(node->name, BAD_CAST "testcase")) continue;
    struct test_result test = read_case(node);
    if (test.status == TEST_FAILED && timed_out(output, test.name)) test.status = TEST_TIMED_OUT;
    const struct listed_test *listed = ctest_list_note_result(ctest->list, test.name, tests->count);
    if (listed && listed->stable_name) {
      free(test.name);
      test.name = xstrdup(listed->stable_name);
    }
    VEC_PUSH(tests, test);
  }
  xmlFreeDoc(document);
  bytes_free(&text);
  return tests->count > 0;
}

/* As each test ends, CTest prints a line that starts like " 3/40 Test  #7: ". */
static void show_progress(const struct bytes *output) {
  const char *text = bytes_text(output), *end = text + output->size;
  for (int lines = 0; lines < PROGRESS_LINES && end > text; lines++) {
    const char *newline = memrchr(text, '\n', end - text);
    char *rest = NULL;
    uint64_t done = strtoull(newline ? newline + 1 : text, &rest, 10);
    uint64_t total = *rest == '/' ? strtoull(rest + 1, &rest, 10) : 0;
    if (total && text_after(rest, " Test ")) {
      progress_set(done, total);
      return;
    }
    end = newline ? newline : text;
  }
}

static char *run_tests(const struct ctest_options *options, struct ctest *ctest,
                       test_results_t *tests) {
  char *report = path_absolute(options->scratch, "ctest.xml"), *error = NULL;
  char *overlay = path_absolute(options->scratch, "ctest");
  ctest_overlay_write(overlay, ctest->list, options->test_timeout_s);
  strings_t command = base_command(ctest);
  select_tests(ctest, options->only, &command);
  strings_addf(&command, "-j%zu", options->jobs);
  strings_add(&command, "--timeout");
  strings_addf(&command, "%.0f",
               ceil(ctest_default_timeout_s(options->test_timeout_s, options->open_timeout_s)));
  strings_add(&command, "--output-junit");
  strings_add(&command, report);
  struct bytes output = {0};
  process_run(&(struct command){.argv = command.items,
                                .directory = overlay,
                                .environment = options->environment,
                                .output = &output,
                                .errors = &output,
                                .timeout_ms = INT32_MAX,
                                .watch = show_progress});
  if (!read_report(report, bytes_text(&output), ctest, tests) && !process_interrupted())
    error = xformat("ctest gave no results; symtest needs CMake 3.21 or later. It said:\n%.2000s",
                    bytes_text(&output));
  bytes_free(&output);
  strings_free(&command);
  tree_remove(overlay);
  free(overlay);
  free(report);
  return error;
}

/* Only a test that names its program by path, and not by target, runs without a configuration. */
static bool needs_configuration(const struct ctest_list *list) {
  VEC_EACH (test, &list->tests)
    if (!json_array_size(test->command)) return true;
  return !list->tests.count;
}

char *ctest_run(const struct ctest_options *options, test_results_t *tests,
                struct ctest_list *list) {
  struct ctest ctest = {list, cmake_cache_read(), options->config};
  struct configurations configurations = configurations_find(&ctest.cache);
  if (!ctest.config && configurations.built.count == 1) ctest.config = *configurations.built.items;
  bool registered = file_exists("CTestTestfile.cmake");
  char *error = registered ? list_tests(&ctest) : NULL;
  if (!error && registered && needs_configuration(list))
    error = configurations_check(&configurations, ctest.config);
  if (!error)
    error = list->tests.count ? run_tests(options, &ctest, tests) : explain_no_tests(&ctest);
  configurations_free(&configurations);
  cmake_cache_free(&ctest.cache);
  return error;
}
