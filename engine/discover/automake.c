#include "engine/discover/automake.h"

#include "engine/discover/test_output.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>

static const struct verdict {
  const char *word;
  enum test_status status;
} verdicts[] = {{"PASS", TEST_PASSED}, {"XFAIL", TEST_PASSED}, {"SKIP", TEST_SKIPPED},
                {"FAIL", TEST_FAILED}, {"XPASS", TEST_FAILED}, {"ERROR", TEST_FAILED}};

/* The verdict that the text starts with, or null. */
static const struct verdict *verdict_at(const char *text) {
  for (size_t i = 0; i < COUNT_OF(verdicts); i++)
    if (text_after(text, verdicts[i].word)) return &verdicts[i];
  return NULL;
}

/* The parallel harness. */

/* How a test's driver was called. */
struct driver {
  const char *name;
  char *results; /* the path of the .trs file; null if there is no driver */
};

static const char *option_value(const strings_t *arguments, const char *option) {
  for (size_t i = 0; i + 1 < arguments->count; i++)
    if (strcmp(arguments->items[i], option) == 0) return arguments->items[i + 1];
  return NULL;
}

static struct driver driver_of(const struct noted_process *noted) {
  VEC_EACH (ancestor, &noted->ancestors) {
    const char *name = option_value(&ancestor->arguments, "--test-name");
    const char *results = option_value(&ancestor->arguments, "--trs-file");
    if (name && results) return (struct driver){name, path_absolute(ancestor->directory, results)};
  }
  return (struct driver){0};
}

static bool is_earlier(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Adds the .trs files below a directory that this run wrote. */
static void find_results(const char *directory, struct timespec started, strings_t *paths) {
  FTS *tree = fts_open((char *[]){(char *)directory, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
  for (FTSENT *entry = NULL; tree && (entry = fts_read(tree));) {
    const char *suffix = strrchr(entry->fts_name, '.');
    if (entry->fts_info == FTS_D && entry->fts_level && *entry->fts_name == '.')
      fts_set(tree, entry, FTS_SKIP);
    if (entry->fts_info == FTS_F && suffix && strcmp(suffix, ".trs") == 0 &&
        !is_earlier(entry->fts_statp->st_mtim, started))
      strings_add(paths, entry->fts_path);
  }
  if (tree) fts_close(tree);
}

/* A driver for TAP writes a verdict for each case. False if the file has none. */
static bool read_status(const char *results, enum test_status *status) {
  static const char key[] = ":test-result:";
  struct bytes text = {0};
  bool any = false;
  file_read(results, &text);
  for (const char *at = bytes_text(&text); (at = strstr(at, key));) {
    at += strlen(key);
    const struct verdict *verdict = verdict_at(at + strspn(at, " \t"));
    if (verdict && (!any || *status == TEST_SKIPPED || verdict->status == TEST_FAILED))
      *status = verdict->status;
    any |= verdict != NULL;
  }
  bytes_free(&text);
  return any;
}

/* The usual driver ends the log with "PASS NAME (exit status: 0)". Null if this one did not. */
static char *name_in_log(const char *log) {
  const char *end = NULL;
  for (const char *at = log; (at = strstr(at, " (exit status: ")); at++)
    end = at;
  const char *space = end ? memrchr(log, ' ', end - log) : NULL;
  return space ? xmemdup(space + 1, end - space - 1) : NULL;
}

/* The driver makes the log as the test starts, and writes to it last as the test ends. */
static double seconds_of(const char *log) {
  struct statx times = {0};
  if (statx(AT_FDCWD, log, 0, STATX_BTIME | STATX_MTIME, &times) != 0 ||
      !(times.stx_mask & STATX_BTIME) || times.stx_mtime.tv_sec < times.stx_btime.tv_sec)
    return 0;
  return (double)(times.stx_mtime.tv_sec - times.stx_btime.tv_sec) +
         ((double)times.stx_mtime.tv_nsec - times.stx_btime.tv_nsec) * 1e-9;
}

/* `name` is the driver's, or null if no process told of it. */
static struct test_result read_test(const char *results, const char *name,
                                    enum test_status status) {
  char *base = xmemdup(results, strlen(results) - strlen(text_or(strrchr(results, '.'), "")));
  char *log = xformat("%s.log", base);
  struct bytes output = {0};
  file_read(log, &output);
  text_blank_zeros(&output);
  struct test_result test = {name ? xstrdup(name) : name_in_log(bytes_text(&output)), status,
                             seconds_of(log), xstrdup(bytes_text(&output))};
  if (!test.name) test.name = xstrdup(path_name(base));
  bytes_free(&output);
  free(log);
  free(base);
  return test;
}

/* Tests of one name in several directories are told apart by those. */
static void add_directories(test_results_t *tests, const strings_t *results, const char *top) {
  struct table uses = {0};
  VEC_EACH (test, tests)
    ++*table_at(&uses, hash_text(test->name, 0));
  for (size_t i = 0; i < tests->count; i++) {
    char **name = &tests->items[i].name;
    if (table_get(&uses, hash_text(*name, 0)) == 1) continue;
    char *directory = path_parent(results->items[i]);
    char *path = path_absolute(directory, path_name(*name));
    free(*name);
    *name = xstrdup(path_shown(top, path));
    free(path);
    free(directory);
  }
  table_free(&uses);
}

/* Under `make -C DIR`, the tests lie outside the working directory: in the outermost one, of a
 * process above the driver, that holds the driver's results. */
static const char *top_directory(const struct noted_process *noted, const char *results) {
  const char *top = NULL;
  VEC_EACH (ancestor, &noted->ancestors)
    if (*ancestor->directory && path_below(ancestor->directory, results)) top = ancestor->directory;
  return top;
}

static void read_parallel(const struct automake_run *run, noted_processes_t *processes,
                          test_results_t *tests) {
  char *here = path_absolute(NULL, ".");
  strings_t found = {0}, results = {0};
  struct table searched = {0}, driver_numbers = {0}, test_numbers = {0}; /* from 1, by path */
  struct driver *drivers = xcalloc(processes->count, sizeof *drivers);
  find_results(here, run->started, &found);
  for (size_t i = 0; i < processes->count; i++) {
    drivers[i] = driver_of(&processes->items[i]);
    const char *path = drivers[i].results;
    if (!path) continue;
    strings_add(&found, path);
    *table_at(&driver_numbers, hash_text(path, 0)) = i + 1;
    const char *top = path_below(here, path) ? NULL : top_directory(&processes->items[i], path);
    if (top && table_add(&searched, hash_text(top, 0))) find_results(top, run->started, &found);
  }
  strings_sort(&found);
  VEC_EACH (path, &found) {
    uint64_t key = hash_text(*path, 0), driver = table_get(&driver_numbers, key);
    /* A driver that left no results was still waiting for its test, or the command removed them. */
    enum test_status status = TEST_TIMED_OUT;
    bool cut_off = driver && run->command->status == TEST_TIMED_OUT;
    if (table_get(&test_numbers, key) || !(read_status(*path, &status) || cut_off)) continue;
    VEC_PUSH(tests, read_test(*path, driver ? drivers[driver - 1].name : NULL, status));
    strings_add(&results, *path);
    *table_at(&test_numbers, key) = tests->count;
  }
  add_directories(tests, &results, here);
  for (size_t i = 0; i < processes->count; i++) {
    const char *path = drivers[i].results;
    processes->items[i].test_index = (path ? table_get(&test_numbers, hash_text(path, 0)) : 0) - 1;
    free(drivers[i].results);
  }
  table_free(&searched);
  table_free(&driver_numbers);
  table_free(&test_numbers);
  strings_free(&found);
  strings_free(&results);
  free(drivers);
  free(here);
}

/* The serial harness. */

/* Each directory's tests end with a banner that counts those that were not skipped. If the lines
 * before it do not add up to that, the tests printed such lines too, and none is believed. */
static void read_serial(const char *output, test_results_t *tests) {
  struct pattern banner = pattern_compile(
      "^(All |[0-9]+ of )?([0-9]+) tests? (passed$|failed$|(did not behave|behaved) as expected)");
  struct output_lines lines = output_lines_split(output);
  test_results_t block = {0};
  size_t first = 0, ran = 0;
  for (size_t i = 0; i < lines.count; i++) {
    const char *line = lines.items[i];
    const struct verdict *verdict = verdict_at(line);
    const char *name = verdict ? text_after(line + strlen(verdict->word), ": ") : NULL;
    if (name && *name && !strchr(name, ' ')) {
      VEC_PUSH(&block, (struct test_result){xstrdup(name), verdict->status, 0,
                                            output_lines_join(&lines, first, i + 1)});
      ran += verdict->status != TEST_SKIPPED;
      first = i + 1;
    } else if (i && text_after(lines.items[i - 1], "=====") && pattern_match(&banner, line)) {
      if (ran == pattern_number(&banner, 2)) {
        VEC_EACH (test, &block)
          VEC_PUSH(tests, *test);
        block.count = 0;
      }
      test_results_clear(&block);
      ran = 0;
      first = i + 1;
    }
  }
  test_results_clear(&block);
  output_lines_free(&lines);
  pattern_free(&banner);
}

/* A test is a program, the script that an interpreter runs, or the program behind libtool's
 * wrapper. `by_name` gives its index plus 1. */
static size_t find_serial(const struct table *by_name, const struct noted_process *noted) {
  for (size_t i = noted->ancestors.count; i-- > 0;) {
    const strings_t *arguments = &noted->ancestors.items[i].arguments;
    for (size_t j = 0; j < arguments->count && j < 2; j++) {
      const char *name = path_name(arguments->items[j]);
      uint64_t number = table_get(by_name, hash_text(text_or(text_after(name, "lt-"), name), 0));
      if (number && (strchr(arguments->items[j], '/') || !j)) return number - 1;
    }
  }
  return SIZE_MAX;
}

static void assign_serial(const test_results_t *tests, size_t first, noted_processes_t *processes) {
  struct table by_name = {0};
  for (size_t i = first; i < tests->count; i++) {
    /* Of two tests with one name, a process is not held to be of the one that did not pass. */
    uint64_t *number = table_at(&by_name, hash_text(path_name(tests->items[i].name), 0));
    if (!*number || tests->items[*number - 1].status != TEST_PASSED) *number = i + 1;
  }
  VEC_EACH (noted, processes)
    if (noted->test_index == SIZE_MAX) noted->test_index = find_serial(&by_name, noted);
  table_free(&by_name);
}

test_results_t automake_read_tests(const struct automake_run *run, noted_processes_t *processes) {
  test_results_t tests = {0};
  read_parallel(run, processes, &tests);
  size_t parallel = tests.count;
  read_serial(run->command->output, &tests);
  assign_serial(&tests, parallel, processes);
  return tests;
}
