#include "engine/cli/merge.h"

#include "engine/cli/collect_results.h"
#include "report/report.h"
#include "support/text.h"

#include <string.h>

/* Whether it is the very input that the results report for the finding of its id. */
static bool is_reported(const struct results *results, const struct stored_case *stored) {
  VEC_EACH (finding, &results->findings) {
    if (strcmp(stored->id, finding->id) != 0 || finding->input >= results->inputs.count) continue;
    const struct input_result *input = &results->inputs.items[finding->input];
    char *test = text_printable("%s", input->test), *origin = text_printable("%s", input->origin);
    bool same = bytes_equal(&stored->bytes, &finding->after) && strcmp(test, stored->test) == 0 &&
                strcmp(origin, stored->origin) == 0;
    free(test);
    free(origin);
    return same;
  }
  return false;
}

static char *load_all(const strings_t *directories, const char *out, cases_t *all) {
  char *error = NULL;
  for (size_t i = 0; !error && i <= directories->count; i++) {
    cases_t cases = {0};
    error = store_load_sightings(i ? directories->items[i - 1] : out, &cases);
    VEC_EACH (stored, &cases)
      VEC_PUSH(all, *stored);
    VEC_FREE(&cases);
  }
  return error;
}

static int by_bytes(const void *a, const void *b) {
  const struct stored_case *x = a, *y = b;
  if (x->bytes.size != y->bytes.size) return x->bytes.size < y->bytes.size ? -1 : 1;
  int order = memcmp(bytes_text(&x->bytes), bytes_text(&y->bytes), x->bytes.size);
  uint64_t first = failure_hash(x->failure, x->input_id),
           second = failure_hash(y->failure, y->input_id);
  return order ? order : (first > second) - (first < second);
}

/* Copies of one case may differ in what became of its finding, as when one is from the commit
 * before. It is open if some run still reports it, and otherwise closed if some run says so. */
static void agree_on_fates(const struct results *results, cases_t *all) {
  VEC_EACH (stored, all) {
    if (!stored->finding) continue;
    bool is_found = results_find_finding(results, stored->id);
    struct sighting *own = &stored->sighting;
    VEC_EACH (other, all)
      if (strcmp(other->id, stored->id) == 0 &&
          case_holds(other, &stored->bytes, stored->failure) &&
          (is_found ? other->sighting.fate > own->fate : other->sighting.fate < own->fate))
        sighting_assign(own, &other->sighting);
    if (is_found && own->fate == FATE_CLOSED) own->fate = FATE_UNTOLD;
  }
}

/* Runs that met the same fault each have a case of that name. The reported one keeps it, or else
 * the shortest, and the others stay as ordinary cases. */
static cases_t join_cases(const struct results *results, cases_t *all) {
  cases_t joined = {0};
  agree_on_fates(results, all);
  VEC_SORT(all, by_bytes);
  VEC_EACH (stored, all)
    if (is_reported(results, stored)) cases_take(&joined, stored);
  VEC_EACH (stored, all) {
    VEC_EACH (other, &joined) {
      if (strcmp(other->id, stored->id) != 0 || case_holds(other, &stored->bytes, stored->failure))
        continue;
      case_set_aside(stored);
      free(stored->finding);
      stored->finding = NULL;
      stored->sighting.fate = FATE_UNTOLD;
      break;
    }
    if (stored->id[0]) cases_take(&joined, stored);
  }
  return joined;
}

int command_merge(const struct settings *settings) {
  const strings_t *directories = &settings->operands;
  if (!directories->count) die("merge needs the output directories to join: symtest merge DIR...");
  struct output_directory output = output_directory_open(settings->out);
  struct results results = {0};
  cases_t all = {0}, joined = {0};
  char *error = load_all(directories, output.path, &all);
  if (!error) error = report_merge(&results, directories->items, settings->root, output.path);
  if (!error) joined = join_cases(&results, &all);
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
