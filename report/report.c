#include "report/report.h"

#include "report/coverage/gcovr.h"
#include "report/coverage/hit_counts.h"
#include "report/formats/html.h"
#include "report/formats/junit.h"
#include "report/formats/markdown.h"
#include "report/formats/output_file.h"
#include "report/formats/results_json.h"
#include "report/formats/sarif.h"
#include "report/formats/summary_json.h"
#include "support/files.h"

#include <time.h>

/* The files that report_write writes. A new format is a module in formats/ and a row here. */
static const struct {
  const char *name;
  char *(*render)(const struct results *results, struct bytes *sink);
} formats[] = {
    {RESULTS_JSON_NAME, results_json_render}, {"junit.xml", junit_render},
    {"findings.sarif", sarif_render},         {"index.html", html_render},
    {"summary.md", markdown_render},          {"summary.json", summary_json_render},
};

/* The first of two errors, either of which may be null. */
static char *first_error(char *first, char *second) {
  if (!first) return second;
  free(second);
  return first;
}

char *report_coverage(struct results *results, const struct coverage_data *data, const char *out) {
  char *error = gcov_read(results, data);
  results->time = time(NULL);
  VEC_EACH (file, &results->files)
    file->digest = coverage_digest_file(results->root, file->path);
  coverage_count(results);
  if (!error && results->after.lines.total) error = gcovr_write(results, out);
  if (!error && !results->after.lines.total)
    error =
        xstrdup("coverage is 0 of 0 lines: the tests' programs hold no code under test; check "
                "that the library is built by symsan-cc, and with `symtest list` that it is not "
                "taken for test code");
  return error;
}

char *report_write(const struct results *results, const char *out) {
  /* An earlier run's coverage must not pass for this one's. */
  char *error = results->after.lines.total ? NULL : gcovr_remove(out);
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    struct bytes content = {0};
    char *failure = formats[i].render(results, &content);
    error = first_error(error, failure ? failure : output_write(out, formats[i].name, &content));
    bytes_free(&content);
  }
  return error;
}

char *report_check_tools(struct bytes *found) {
  char *error = gcovr_check(found);
  return first_error(error, gcov_check(found));
}

char *report_find_tools(void) {
  struct bytes found = {0};
  char *gcovr = path_search("gcovr"), *error = gcovr ? NULL : gcovr_check(&found);
  error = first_error(error, gcov_find());
  bytes_free(&found);
  free(gcovr);
  return error;
}
