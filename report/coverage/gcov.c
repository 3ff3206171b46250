#include "report/coverage/gcov.h"

#include "report/coverage/hit_counts.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/table.h"
#include "support/text.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define LLVM_COV SYMTEST_LLVM_BINDIR "/llvm-cov"

enum { OBJECTS_PER_CALL = 8 };

struct function_heading {
  const char *name;
  uint64_t calls;
};

struct reader {
  struct results *results;
  const struct coverage_data *data;
  struct table under_test;  /* a file's key to 1 + its index in data->files */
  struct table excluded;    /* a function's name, hashed with its file's key */
  struct table directories; /* for the path of a .gcda file, the directory that it is in */

  /* Where we are in llvm-cov's output. */
  const char *directory;
  uint64_t file_key;
  struct file_coverage *file;            /* null if it is not under test */
  VEC(struct function_heading) headings; /* of the functions that begin at the next line */
  bool in_test_code;
  struct line_coverage *line; /* null if its branches do not count */
  size_t branch;
};

/* A hash that is the same for every path to one file. */
static uint64_t file_key(const char *path) {
  char *real = realpath(path, NULL);
  uint64_t key = hash_text(real ? real : path, 0);
  free(real);
  return key;
}

static void begin_file(struct reader *reader, const char *source) {
  char *path = path_absolute(reader->results->root, source);
  reader->file_key = file_key(path);
  free(path);
  reader->file = NULL;
  reader->line = NULL;
  reader->in_test_code = false;
  uint64_t index = table_get(&reader->under_test, reader->file_key);
  if (!index) return;
  const char *name = reader->data->files.items[index - 1];
  reader->file =
      coverage_file(reader->results, text_or(path_below(reader->results->root, name), name));
}

/* Counts saturate at INT32_MAX, since gcovr takes larger ones for corrupt data. */
static uint32_t add_capped(uint32_t sum, uint64_t count) {
  return count < (uint64_t)INT32_MAX - sum ? sum + count : INT32_MAX;
}

static void add_hits(const struct reader *reader, struct hits *hits, uint64_t count) {
  if (reader->directory == reader->data->suite_directory)
    hits->before = add_capped(hits->before, count);
  hits->needs_failure |=
      reader->directory == reader->data->failures_directory && count && !hits->after;
  hits->after = add_capped(hits->after, count);
}

/* The lines from here to the next function belong to those that begin here. */
static void begin_functions(struct reader *reader, uint32_t number) {
  reader->in_test_code = true;
  VEC_EACH (heading, &reader->headings) {
    if (table_get(&reader->excluded, hash_text(heading->name, reader->file_key))) continue;
    reader->in_test_code = false;
    add_hits(reader, &coverage_function(reader->file, heading->name, number)->hits, heading->calls);
  }
  reader->headings.count = 0;
}

/* "COUNT:NUMBER:TEXT". The count is "-" with no code and "#####" for none; line 0 is a header. */
static void read_source_line(struct reader *reader, const char *text) {
  const char *count = text + strspn(text, " "), *colon = strchr(count, ':'), *value = NULL;
  if (!colon) return;
  char *rest = NULL;
  uint32_t number = strtoul(colon + 1, &rest, 10);
  if (!number && (value = text_after(rest, ":Source:"))) begin_file(reader, value);
  if (!number && (value = text_after(rest, ":Data:")))
    reader->directory = (const char *)table_get(&reader->directories, hash_text(value, 0));
  if (!number || !reader->file) return;
  if (reader->headings.count) begin_functions(reader, number);
  reader->line = *count == '-' || reader->in_test_code ? NULL : coverage_line(reader->file, number);
  reader->branch = 0;
  if (reader->line) add_hits(reader, &reader->line->hits, strtoull(count, NULL, 10));
}

static void read_line(struct reader *reader, char *text) {
  if (text_after(text, "function ")) { /* NAME called COUNT ... */
    char *called = strstr(text, " called ");
    if (!called || !reader->file) return;
    *called = 0;
    VEC_PUSH(&reader->headings,
             (struct function_heading){text + strlen("function "),
                                       strtoull(called + strlen(" called "), NULL, 10)});
  } else if (text_after(text, "branch ")) { /* INDEX taken COUNT, or INDEX never executed */
    const char *taken = strstr(text, "taken ");
    if (!reader->line) return;
    add_hits(reader, coverage_branch(reader->line, reader->branch++),
             taken ? strtoull(taken + strlen("taken "), NULL, 10) : 0);
  } else {
    read_source_line(reader, text);
  }
}

static char *cannot_start(void) {
  return xformat("cannot run " LLVM_COV ": %s; install llvm-%d", strerror(errno),
                 SYMTEST_LLVM_MAJOR);
}

/* llvm-cov exits with 0 even on damaged data, so its messages are checked too. Those about missing
 * sources are no error: such files are left out, with a warning. */
static char *llvm_cov_error(int status, const struct bytes *errors) {
  if (status == PROCESS_NOT_STARTED) return cannot_start();
  if (status == 0 && !strstr(bytes_text(errors), "Invalid .gc")) return NULL;
  return xformat("llvm-cov cannot read the coverage data, which is damaged or from an older "
                 "build; rebuild and run again. It said: %.500s",
                 bytes_text(errors));
}

static char *read_objects(struct reader *reader, char *const *objects, size_t count) {
  char *argv[5 + OBJECTS_PER_CALL + 1] = {(char *)LLVM_COV, "gcov", "-b", "-c", "-t"};
  memcpy(argv + 5, objects, count * sizeof *objects);
  struct bytes output = {0}, errors = {0};
  int status = process_run(&(struct command){
      .argv = argv, .directory = reader->results->root, .output = &output, .errors = &errors});
  char *error = llvm_cov_error(status, &errors);
  text_blank_zeros(&output);
  for (char *rest = (char *)output.data, *line; !error && (line = text_take_line(&rest));)
    read_line(reader, line);
  bytes_free(&output);
  bytes_free(&errors);
  return error;
}

/* llvm-cov wants the notes beside the data. Data whose notes are gone, as those of a configure
 * probe are, is left out. */
static bool link_notes(const char *prefix, const char *data) {
  char *notes = xformat("%.*s.gcno", (int)(strlen(data) - strlen(".gcda")), data);
  char *link = xformat("%s%s", prefix, notes);
  bool linked = file_exists(notes) && (symlink(notes, link) == 0 || errno == EEXIST);
  free(link);
  free(notes);
  return linked;
}

/* Adds the .gcda files at or below `path`, which is absolute within the prefix. */
static void find_objects(const char *prefix, const char *path, strings_t *objects) {
  char *full = xformat("%s%s/", prefix, path);
  struct stat status;
  strings_t names = {0};
  directory_list(full, &names);
  VEC_EACH (name, &names) {
    char *below = xformat("%s/%s", path, *name), *entry = path_absolute(full, *name);
    if (lstat(entry, &status) == 0 && S_ISDIR(status.st_mode))
      find_objects(prefix, below, objects);
    else if (strcmp(text_or(strrchr(*name, '.'), ""), ".gcda") == 0 && link_notes(prefix, below))
      strings_add(objects, entry);
    free(entry);
    free(below);
  }
  strings_free(&names);
  free(full);
}

/* llvm-cov takes longer to start than to read a small object, so one call reads several. */
static char *read_directories(struct reader *reader) {
  const struct coverage_data *data = reader->data;
  /* In this order, since a hit needs a failure only if no other has it. */
  const char *directories[] = {data->suite_directory, data->added_directory, data->cases_directory,
                               data->failures_directory};
  strings_t objects = {0};
  char *error = NULL;
  for (size_t i = 0; i < COUNT_OF(directories) && !error; i++) {
    const char *directory = directories[i];
    size_t first = objects.count;
    if (directory && *directory) find_objects(directory, "", &objects);
    for (size_t j = first; j < objects.count; j++)
      *table_at(&reader->directories, hash_text(objects.items[j], 0)) = (uintptr_t)directory;
    if (!objects.count && data->files.count && directory && directory == data->suite_directory)
      error = xstrdup("the tests wrote no coverage data: a program writes it only if it was built "
                      "by symsan-cc and ends by exit() or by returning from main(), not by abort() "
                      "or _exit(); make at least one test end so");
  }
  for (size_t done = 0; done < objects.count && !error; done += OBJECTS_PER_CALL)
    error = read_objects(reader, objects.items + done, MIN(objects.count - done, OBJECTS_PER_CALL));
  strings_free(&objects);
  return error;
}

static void warn_of_missing_sources(struct results *results, const strings_t *files) {
  const char *first = NULL;
  size_t count = 0;
  VEC_EACH (file, files)
    if (access(*file, R_OK) != 0 && !count++) first = *file;
  if (count)
    strings_addf(&results->warnings,
                 "coverage leaves out %zu source file%s that cannot be read, such as %s; keep "
                 "generated sources after the build",
                 count, text_plural(count), path_shown(results->root, first));
}

char *gcov_read(struct results *results, const struct coverage_data *data) {
  struct reader reader = {.results = results, .data = data};
  for (size_t i = 0; i < data->files.count; i++)
    *table_at(&reader.under_test, file_key(data->files.items[i])) = i + 1;
  VEC_EACH (excluded, &data->excluded)
    table_add(&reader.excluded, hash_text(excluded->function, file_key(excluded->file)));
  char *error = read_directories(&reader);
  warn_of_missing_sources(results, &data->files);
  table_free(&reader.under_test);
  table_free(&reader.excluded);
  table_free(&reader.directories);
  VEC_FREE(&reader.headings);
  return error;
}

char *gcov_find(void) { return access(LLVM_COV, X_OK) == 0 ? NULL : cannot_start(); }

char *gcov_check(struct bytes *found) {
  struct bytes output = {0};
  int status = process_run(&(struct command){
      .argv = (char *[]){LLVM_COV, "--version", NULL}, .output = &output, .errors = &output});
  const char *version = strstr(bytes_text(&output), "version ");
  char *error = NULL;
  if (status == PROCESS_NOT_STARTED)
    error = cannot_start();
  else if (status != 0 || !version)
    error = xformat(LLVM_COV " does not work; install llvm-%d again. It said: %.200s",
                    SYMTEST_LLVM_MAJOR, bytes_text(&output));
  else
    text_line(found, "llvm-cov %.*s", (int)strcspn(version + strlen("version "), "\n"),
              version + strlen("version "));
  bytes_free(&output);
  return error;
}
