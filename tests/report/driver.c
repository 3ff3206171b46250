/* Makes the engine's calls into report/, as its arguments say: report-driver OUT STEP...
 * The first step that fails prints its message, and the exit status is 2. */
#include "report/formats/schema_json.h"
#include "report/report.h"
#include "support/files.h"

#include <string.h>

static struct results results;
static struct coverage_data data;
static const char *out;

/* The file's members replace those of empty results. */
static char *load(const char *path) {
  json_t *json = schema_to_json(&results_schema, &results, ESCAPE_EXACT);
  results_free(&results);
  const char *wrong = json_object_update_new(json, json_load_file(path, 0, NULL)) == 0
                          ? schema_from_json(&results_schema, json, &results)
                          : "JSON";
  json_decref(json);
  return wrong ? xformat("%s: wrong %s", path, wrong) : NULL;
}

static char *root(const char *path) {
  free(results.root);
  results.root = path_absolute(NULL, path);
  return NULL;
}

static char *file(const char *path) {
  VEC_PUSH(&data.files, path_absolute(results.root, path));
  return NULL;
}

/* A function in the file that was named last. */
static char *exclude(const char *function) {
  VEC_PUSH(&data.excluded,
           (struct excluded_function){data.files.items[data.files.count - 1], (char *)function});
  return NULL;
}

static char *cover(const char *cases) {
  data.suite_directory = "suite";
  data.cases_directory = cases;
  return report_coverage(&results, &data, out);
}

static char *diff(const char *revision) { return report_changes(&results, revision); }

/* Directories, with commas between them. */
static char *merge(const char *list) {
  strings_t directories = {0};
  char *copy = xstrdup(list);
  for (char *rest = copy, *name; (name = strsep(&rest, ","));)
    strings_add(&directories, name);
  char *error = report_merge(&results, directories.items, "project", out);
  strings_free(&directories);
  free(copy);
  return error;
}

static char *history(const char *unused) {
  (void)unused;
  return report_history(&results, out);
}

/* A floor for branches, or "no-drop". */
static char *gate(const char *value) {
  struct gates gates = {.min_branch_percent = strtod(value, NULL),
                        .no_drop = strcmp(value, "no-drop") == 0};
  if (!report_gates(&results, &gates)) results.exit = EXIT_FINDING;
  return NULL;
}

static char *ci(const char *system) { return report_write_ci(system, out, stdout); }

static char *finish(const char *manner) {
  report_uncovered(&results, xstrdup);
  report_print(&results, out, strcmp(manner, "verbose") == 0, stdout);
  return report_write(&results, out);
}

static char *list(const char *unused) {
  (void)unused;
  report_print_inputs(&results, stdout);
  return NULL;
}

static char *tools(const char *unused) {
  (void)unused;
  struct bytes found = {0};
  char *error = report_check_tools(&found);
  fputs(bytes_text(&found), stdout);
  bytes_free(&found);
  return error;
}

static const struct {
  const char *name;
  char *(*run)(const char *value);
} steps[] = {{"load", load},   {"root", root},     {"file", file},       {"exclude", exclude},
             {"cover", cover}, {"finish", finish}, {"list", list},       {"tools", tools},
             {"diff", diff},   {"merge", merge},   {"history", history}, {"gate", gate},
             {"ci", ci}};

int main(int argc, char **argv) {
  out = argv[1];
  for (int i = 2; i < argc; i++) {
    char *value = argv[i], *name = strsep(&value, "=");
    size_t step = 0;
    while (strcmp(steps[step].name, name) != 0)
      if (++step == COUNT_OF(steps)) die("no step is named %s", name);
    char *error = steps[step].run(value ? value : "");
    if (error) die("%s", error);
  }
  results_free(&results);
  return 0;
}
