#include "engine/cli/merge.h"

#include "engine/cli/collect_results.h"
#include "report/report.h"

#include <string.h>

/* Runs that met the same fault each have a case of that name; the reported input is the one to
 * keep. */
static void prefer_reported(const struct results *results, const cases_t *cases) {
  VEC_EACH (finding, &results->findings)
    VEC_EACH (stored, cases)
      if (strcmp(stored->id, finding->id) == 0 && !bytes_equal(&stored->bytes, &finding->after))
        stored->id[0] = 0;
}

static char *join_cases(const struct results *results, const strings_t *directories,
                        const char *out, cases_t *joined) {
  char *error = NULL;
  for (size_t i = 0; !error && i <= directories->count; i++) {
    cases_t cases = {0};
    error = store_load(i ? directories->items[i - 1] : out, &cases);
    if (results) prefer_reported(results, &cases);
    VEC_EACH (stored, &cases)
      if (stored->id[0]) cases_take(joined, stored);
    cases_free(&cases);
  }
  return error;
}

int command_merge(const struct settings *settings) {
  const strings_t *directories = &settings->operands;
  if (!directories->count) die("merge needs the output directories to join: symtest merge DIR...");
  struct output_directory output = output_directory_open(settings->out);
  struct results results = {0};
  cases_t all = {0}, joined = {0};
  char *error = join_cases(NULL, directories, output.path, &all);
  if (!error) error = report_merge(&results, directories->items, settings->root, output.path);
  if (!error) error = join_cases(&results, directories, output.path, &joined);
  VEC_EACH (stored, &all)
    cases_take(&joined, stored);
  if (!error) error = store_save(output.path, &joined);
  results.stats.cases = joined.count;
  int status = error ? EXIT_BROKEN : results_publish(&results, settings, output.path);
  if (error) fprintf(stderr, "symtest: %s\n", error);
  free(error);
  cases_free(&all);
  cases_free(&joined);
  results_free(&results);
  output_directory_close(&output);
  return status;
}
