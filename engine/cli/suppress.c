/* The file is the user's, so lines are only ever appended, and end as its own do. A key that is
 * given again adds to its list, under any section. */
#include "engine/cli/suppress.h"

#include "report/formats/descriptions.h"
#include "report/formats/results_json.h"
#include "support/config.h"
#include "support/files.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void note_suppressed(const char *where, const char *key, const char *value, void *ids) {
  (void)where;
  if (strcmp(key, "suppress") == 0) parse_LIST(value, ids);
}

/* Each name is an id in any letter case, or a path that ends in one. */
static bool names_finding(const char *name, const struct finding *finding) {
  return strcasecmp(path_name(name), finding->id) == 0;
}

static bool is_wanted(const strings_t *names, const struct finding *finding) {
  VEC_EACH (name, names)
    if (names_finding(*name, finding)) return true;
  return !names->count && finding->status != FINDING_SUPPRESSED;
}

static char *check_names(const strings_t *names, const struct results *results, const char *out) {
  VEC_EACH (name, names) {
    bool is_known = false;
    VEC_EACH (finding, &results->findings)
      is_known |= names_finding(*name, finding);
    if (!is_known)
      return text_printable("the last run in %s has no finding %s, so nothing was added", out,
                            *name);
  }
  return NULL;
}

static const char *line_end_of(const struct bytes *content) {
  for (const uint8_t *c = content->data; c && c < content->data + content->size; c++)
    if (*c == '\r' || *c == '\n') return *c == '\n' ? "\n" : c[1] == '\n' ? "\r\n" : "\r";
  return "\n";
}

static bool lacks_last_line_end(const struct bytes *content) {
  if (!content->size || strcmp(bytes_text(content), BYTE_ORDER_MARK) == 0) return false;
  uint8_t last = content->data[content->size - 1];
  return last != '\n' && last != '\r';
}

/* In place, which keeps the file's links, owner and mode. */
static char *append_lines(const char *path, const strings_t *lines) {
  struct bytes content = {0}, added = {0};
  file_read(path, &content);
  const char *end = line_end_of(&content);
  if (lacks_last_line_end(&content)) bytes_printf(&added, "%s", end);
  VEC_EACH (line, lines)
    bytes_printf(&added, "%s%s", *line, end);
  FILE *file = fopen(path, "abe");
  bool written = file && fputs(bytes_text(&added), file) >= 0;
  if (file && fclose(file) != 0) written = false;
  char *error = written ? NULL : xformat("cannot write %s: %s", path, strerror(errno));
  bytes_free(&added);
  bytes_free(&content);
  return error;
}

static char *add_findings(const struct settings *settings, const struct results *results) {
  strings_t listed = {0}, lines = {0};
  char *path = path_absolute(settings->root, "symtest.ini");
  char *error = config_read(settings->root, note_suppressed, &listed);
  VEC_EACH (finding, &results->findings) {
    if (!is_wanted(&settings->operands, finding) || strings_match(&listed, finding->id)) continue;
    char *title = describe_title(finding);
    strings_addf(&lines, "suppress = %s  # %s%s", finding->id, title,
                 finding->status == FINDING_UNCONFIRMED ? ", unconfirmed" : "");
    free(title);
  }
  if (!error && lines.count) error = append_lines(path, &lines);
  if (!error && lines.count) {
    printf("Added %zu finding%s to %s:\n", lines.count, text_plural(lines.count), path);
    VEC_EACH (line, &lines)
      printf("  %s\n", *line);
  } else if (!error) {
    puts(results->findings.count ? "Nothing to add: suppressed already."
                                 : "Nothing to add: the last run has no finding.");
  }
  strings_free(&lines);
  strings_free(&listed);
  free(path);
  return error;
}

static char *load_last_run(const char *out, struct results *results) {
  char *path = path_absolute(out, RESULTS_JSON_NAME);
  bool exists = file_exists(path);
  free(path);
  return exists ? results_json_load(out, results)
                : xformat("there is no run in %s. Do `symtest run` first, or give the directory of "
                          "the run with -C or --out",
                          out);
}

int command_suppress(const struct settings *settings) {
  struct results results = {0};
  char *error = load_last_run(settings->out, &results);
  if (!error) error = check_names(&settings->operands, &results, settings->out);
  if (!error) error = add_findings(settings, &results);
  if (error)
    fprintf(stderr, "symtest: %s\n", error);
  else if (text_or(getenv("SYMTEST_SUPPRESS"), NULL))
    fputs("symtest: warning: SYMTEST_SUPPRESS is set, and takes the place of the file's list\n",
          stderr);
  int status = error ? EXIT_BROKEN : EXIT_CLEAN;
  free(error);
  results_free(&results);
  return status;
}
