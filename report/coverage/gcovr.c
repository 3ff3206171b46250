/* gcovr runs once. It is given the hit counts in gcov's text format, which all of its versions read
 * alike, and writes to a temporary directory that then replaces coverage/. */
#include "report/coverage/gcovr.h"

#include "report/coverage/hit_counts.h"
#include "report/formats/output_file.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <inttypes.h>
#include <libxml/entities.h>
#include <string.h>

#define REMEDY "install gcovr 5.2 or later"

static int run_gcovr(char *const *argv, const char *directory, struct bytes *output) {
  char *environment[] = {"PYTHONUTF8=1", "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1", NULL};
  return process_run(&(struct command){.argv = argv,
                                       .directory = directory,
                                       .environment = environment,
                                       .output = output,
                                       .errors = output});
}

static char *failure(int status, const char *remedy, const struct bytes *output) {
  if (status == PROCESS_NOT_STARTED)
    return xformat("cannot run gcovr: %s; " REMEDY, strerror(errno));
  struct bytes message = {0};
  bytes_printf(&message, "gcovr failed with status %d%s. It said:\n", status, remedy);
  text_append_lines(&message, bytes_text(output), 1000);
  return (char *)message.data;
}

/* gcovr takes a backslash for a slash. */
static char *name_for_gcovr(const char *path) {
  char *name = text_printable("%s", path);
  for (char *c = name; (c = strchr(c, '\\'));)
    *c = '_';
  return name;
}

static int by_line(const void *a, const void *b) {
  const struct function_coverage *x = a, *y = b;
  return x->line != y->line ? (x->line > y->line) - (x->line < y->line) : strcmp(x->name, y->name);
}

/* Whether it holds nothing but braces, and perhaps a comment after them. */
static bool is_braces(const char *text) {
  const char *rest = text + strspn(text, " {}"), *end = strstr(rest, "*/");
  return !*rest || text_after(rest, "//") || (text_after(rest, "/*") && (!end || !end[2]));
}

/* gcovr needs a line's text for exclusion markers alone, so ASCII is enough. Some versions also
 * guess from it whether the line is code; a semicolon settles that for all of them. */
static void list_line(struct bytes *listing, uint32_t number, const struct line_coverage *line,
                      char *text) {
  for (char *c = text; *c; c++)
    if (*c < ' ' || *c > '~') *c = ' ';
  if (line && !line->hits.after && is_braces(text)) line = NULL;
  if (line && line->hits.after)
    bytes_printf(listing, "%9" PRIu32, line->hits.after);
  else
    bytes_printf(listing, "%9s", line ? "#####" : "-");
  bytes_printf(listing, ":%5" PRIu32 ":%s%s\n", number, line ? ";" : "", text);
  for (size_t i = 0; line && i < line->branches.count; i++)
    bytes_printf(listing, "branch %2zu taken %" PRIu32 "\n", i, line->branches.items[i].after);
}

/* Lists every line of the source, and past its end those that have code. */
static void list_file(struct bytes *listing, const struct file_coverage *file, char *source) {
  VEC(struct function_coverage) functions = {0};
  VEC_EACH (function, &file->functions)
    VEC_PUSH(&functions, *function);
  VEC_SORT(&functions, by_line);
  size_t next = 0, listed = 0;
  for (uint32_t number = 1;; number++) {
    char *text = text_take_line(&source);
    const struct line_coverage *line =
        listed < file->lines.count ? &file->lines.items[listed] : NULL;
    if (!text && !line) break;
    if (!text) number = line->number;
    for (; next < functions.count && functions.items[next].line <= number; next++)
      text_line(listing, "function %s called %" PRIu32 " returned 100%% blocks executed 100%%",
                functions.items[next].name, functions.items[next].hits.after);
    if (line && line->number != number) line = NULL;
    listed += line != NULL;
    list_line(listing, number, line, text ? text : (char[]){"code;"});
  }
  VEC_FREE(&functions);
}

/* Sets `*missing` if gcovr will not find a source, in which case it reports on the others and
 * exits with an error. */
static char *write_listings(const struct results *results, const char *directory, bool *missing) {
  char *error = NULL;
  for (size_t i = 0; i < results->files.count && !error; i++) {
    const struct file_coverage *file = &results->files.items[i];
    char *path = path_absolute(results->root, file->path), *shown = name_for_gcovr(path);
    char *name = xformat("%zu.gcov", i);
    struct bytes source = {0}, listing = {0};
    if (!file_read(path, &source) || strcmp(path, shown) != 0) *missing = true;
    if (coverage_digest(&source) != file->digest) bytes_free(&source); /* another version */
    bytes_printf(&listing, "%9s:%5d:Source:%s\n", "-", 0, shown);
    list_file(&listing, file, (char *)source.data);
    if (file->lines.count) error = output_write(directory, name, &listing);
    bytes_free(&listing);
    bytes_free(&source);
    free(name);
    free(shown);
    free(path);
  }
  return error;
}

/* Drops the lines and branches that gcovr's JSON marks as excluded or as not code. The keys read
 * here are the same in all of its versions. */
static void keep_counted(struct file_coverage *file, const json_t *counted) {
  bool *kept = xcalloc(file->lines.count + 1, sizeof *kept);
  size_t index = 0, count = 0;
  json_t *entry = NULL;
  json_array_foreach (counted, index, entry) {
    struct line_coverage *line =
        results_find_line(file, json_integer_value(json_object_get(entry, "line_number")));
    if (!line || json_is_true(json_object_get(entry, "gcovr/noncode")) ||
        json_is_true(json_object_get(entry, "gcovr/excluded")))
      continue;
    kept[line - file->lines.items] = true;
    const json_t *branch = json_array_get(json_object_get(entry, "branches"), 0);
    if (!branch || json_is_true(json_object_get(branch, "gcovr/excluded")))
      line->branches.count = 0;
  }
  for (size_t i = 0; i < file->lines.count; i++) {
    if (kept[i])
      file->lines.items[count++] = file->lines.items[i];
    else
      schema_free(&line_schema, &file->lines.items[i]);
  }
  file->lines.count = count;
  free(kept);
}

static bool read_counted(struct results *results, const char *work) {
  char *path = xformat("%s/counted.json", work);
  json_t *document = json_load_file(path, 0, NULL), *entry = NULL;
  json_t *by_name = json_object();
  size_t index = 0;
  json_array_foreach (json_object_get(document, "files"), index, entry)
    json_object_set(by_name, json_string_value(json_object_get(entry, "file")), entry);
  VEC_EACH (file, &results->files) {
    char *name = name_for_gcovr(file->path);
    entry = json_object_get(by_name, name);
    if (entry) keep_counted(file, json_object_get(entry, "lines"));
    free(name);
  }
  json_decref(by_name);
  bool read = document;
  json_decref(document);
  free(path);
  return read;
}

static bool has_gcovr_output(const char *parent, const char *name) {
  char *path = xformat("%s/%s/cobertura.xml", parent, name);
  bool found = file_exists(path);
  free(path);
  return found;
}

/* gcovr before 8 gives the root as a path from its working directory. GitLab and Jenkins need an
 * absolute one to find the files of a project that is not at the top of its repository. */
static char *make_source_absolute(const char *root, const char *work) {
  char *path = xformat("%s/pages/cobertura.xml", work), *error = NULL;
  struct bytes old = {0}, mended = {0};
  file_read(path, &old);
  const char *start = strstr(bytes_text(&old), "<source>");
  const char *end = start ? strstr(start, "</source>") : NULL;
  if (end) {
    char *printable = text_printable("%s", root);
    xmlChar *escaped = xmlEncodeSpecialChars(NULL, BAD_CAST printable);
    bytes_append(&mended, old.data, start - bytes_text(&old));
    bytes_printf(&mended, "<source>%s%s", escaped, end);
    if (!file_write(path, mended.data, mended.size)) error = output_failure(path);
    xmlFree(escaped);
    free(printable);
  }
  bytes_free(&mended);
  bytes_free(&old);
  free(path);
  return error;
}

static char *generate(struct results *results, const char *work) {
  char timestamp[40];
  snprintf(timestamp, sizeof timestamp, "--timestamp=@%" PRIu64, results->time);
  /* The empty configuration keeps out the project's own, which may filter or write elsewhere. */
  char *argv[] = {"gcovr",
                  "--config=empty.cfg",
                  "--root",
                  results->root,
                  "--filter=/",
                  "-g",
                  "-k",
                  "--source-encoding=utf-8",
                  timestamp,
                  "--json=counted.json",
                  "--xml=pages/cobertura.xml",
                  "--html-details=pages/index.html",
                  "--no-html-details-syntax-highlighting",
                  "--html-title=Coverage of the tests and the cases",
                  (char *)work,
                  NULL};
  bool missing = false;
  char *error = output_write(work, "empty.cfg", &(struct bytes){0});
  if (!error) error = write_listings(results, work, &missing);
  if (error) return error;
  struct bytes output = {0};
  int status = run_gcovr(argv, work, &output);
  if (status < 0 || (status && !missing) || !has_gcovr_output(work, "pages") ||
      !read_counted(results, work)) {
    struct bytes version = {0};
    error = status < 0 ? NULL : gcovr_check(&version);
    if (!error) error = failure(status, "", &output);
    bytes_free(&version);
  }
  bytes_free(&output);
  return error;
}

/* gcovr names a file's page after the file and the MD5 of its path. Should that change, links lead
 * to its list of files. */
static char *find_page(const char *out, const char *path) {
  char *name = name_for_gcovr(path);
  struct bytes feed = bytes_copy(name, strlen(name)), sum = {0};
  process_run(&(struct command){.argv = (char *[]){"md5sum", NULL}, .feed = &feed, .output = &sum});
  char *page = xformat("coverage/index.%s.%.32s.html", path_name(name), bytes_text(&sum));
  char *absolute = path_absolute(out, page);
  if (!file_exists(absolute)) {
    free(page);
    page = xstrdup("coverage/index.html");
  }
  free(absolute);
  bytes_free(&sum);
  bytes_free(&feed);
  free(name);
  return page;
}

char *gcovr_remove(const char *out) {
  char *path = path_absolute(out, "coverage");
  char *error =
      !has_gcovr_output(out, "coverage") || tree_remove(path) ? NULL : output_failure(path);
  free(path);
  return error;
}

char *gcovr_write(struct results *results, const char *out) {
  char *work = path_absolute(out, "coverage.tmp"), *target = path_absolute(out, "coverage");
  char *pages = path_absolute(work, "pages");
  char *error =
      tree_remove(work) && directory_make(pages) ? generate(results, work) : output_failure(work);
  if (!error) error = make_source_absolute(results->root, work);
  if (!error) error = gcovr_remove(out);
  if (!error && rename(pages, target) != 0) error = output_failure(target);
  tree_remove(work);
  free(pages);
  free(target);
  free(work);
  VEC_EACH (file, &results->files)
    file->page = find_page(out, file->path);
  coverage_count(results);
  return error;
}

char *gcovr_check(struct bytes *found) {
  struct bytes output = {0};
  int status = run_gcovr((char *[]){"gcovr", "--version", NULL}, NULL, &output);
  const char *version = strstr(bytes_text(&output), "gcovr ");
  char *error = NULL;
  if (status != 0 || !version) {
    error = failure(status, "; " REMEDY, &output);
  } else {
    int size = (int)strcspn(version, "\n");
    text_line(found, "%.*s", size, version);
    if (strverscmp(version, "gcovr 5.2") < 0)
      error = xformat("%.*s is too old; " REMEDY, size, version);
  }
  bytes_free(&output);
  return error;
}
