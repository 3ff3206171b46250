#include "engine/cli/run.h"

#include "engine/cli/collect_results.h"
#include "engine/cli/explore.h"
#include "engine/cli/finding_fates.h"
#include "engine/cli/replay_cases.h"
#include "engine/cli/unchanged_tests.h"
#include "engine/corpus/fuzzer_sync.h"
#include "report/report.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/table.h"
#include "support/text.h"

#include <math.h>
#include <sys/resource.h>

static char *explain_no_inputs(const struct inventory *inventory, const struct results *results) {
  VEC_EACH (item, &inventory->items)
    if (item->skip.reason == SKIP_OTHER_SHARD) return NULL;
  /* Failed tests are the cause, and have a status and messages of their own. */
  if (results_exit_status(results) == EXIT_TEST_FAILED) return NULL;
  if (!inventory->items.count)
    return xstrdup(
        "nothing to explore: no file, standard input, argument or literal of a test reaches "
        "a branch in the code under test. Add a test that feeds one in; or, if `symtest "
        "list` takes the wrong code for test code, correct that in symtest.ini");
  const struct inventory_item *first = &inventory->items.items[0];
  char *reason = skip_text(&first->skip);
  char *message =
      xformat("nothing to explore: every input was skipped, such as %s: %s. `symtest list` "
              "shows them all",
              first->input->origin, reason);
  free(reason);
  return message;
}

static void move_warnings(struct results *results, strings_t *warnings) {
  VEC_EACH (warning, warnings)
    strings_add(&results->warnings, *warning);
  strings_free(warnings);
}

static size_t count_usable(const struct inventory *inventory) {
  size_t usable = 0;
  VEC_EACH (item, &inventory->items)
    usable += item->target != NULL;
  return usable;
}

/* The files that have code under test, and the functions in them that are test code. */
static void list_code_under_test(const struct sites *sites, size_t site_count,
                                 size_t first_added_site, struct coverage_data *data) {
  struct table files = {0}, harnesses = {0};
  /* The source of a fuzz target that we run is test code, whatever its name. */
  for (uint32_t i = first_added_site; i < site_count; i++)
    if (strcmp(sites_at(sites, i)->function, "LLVMFuzzerTestOneInput") == 0)
      table_add(&harnesses, hash_text(sites_at(sites, i)->file, 0));
  for (int tests = 0; tests < 2; tests++) {
    for (uint32_t i = 0; i < site_count; i++) {
      const struct site_info *site = sites_at(sites, i);
      if (site->kind != SITE_ENTRY || !*site->file || (site->role != ROLE_LIBRARY) != tests ||
          table_get(&harnesses, hash_text(site->file, 0)))
        continue;
      if (!tests && table_add(&files, hash_text(site->file, 0)))
        strings_add(&data->files, site->file);
      if (tests && table_get(&files, hash_text(site->file, 0)))
        VEC_PUSH(&data->excluded,
                 (struct excluded_function){(char *)site->file, (char *)site->function});
    }
  }
  table_free(&harnesses);
  table_free(&files);
}

/* Counts the coverage beside the last phases, which leave that part of the results alone. */
struct counting {
  struct background background;
  const struct run_context *context;
  const struct found_inputs *found;
  struct results *results;
  double deadline;
  char *no_room, *error;
};

/* Counts that are not whole must not pass for a drop in coverage. */
static char *give_up_counting(struct results *results, char *error) {
  results_free(&(struct results){.files = results->files});
  results->files = (__typeof__(results->files)){0};
  results->before = results->after = (struct coverage){0};
  free(error);
  return xstrdup("--total-time ran out while the coverage was being counted");
}

static void count_coverage(void *job) {
  struct counting *counting = job;
  const struct run_context *context = counting->context;
  const struct found_inputs *found = counting->found;
  const struct suite *suite = &found->suite;
  deadline_set(counting->deadline);
  if ((counting->no_room = sandbox_check_room(context->output.scratch))) return;
  char *cases = path_absolute(context->output.scratch, "cases");
  char *failures = path_absolute(context->output.scratch, "failures");
  struct coverage_data data = {found->added.stand_alone ? NULL : suite->coverage_directory,
                               .cases_directory = cases, .failures_directory = failures,
                               .added_directory = found->added.coverage_directory};
  list_code_under_test(context->sites.of[VARIANT_COVERAGE], suite->covered.size,
                       found->added.first_site, &data);
  counting->error = report_coverage(counting->results, &data, context->output.path);
  if (counting->error && deadline_passed())
    counting->error = give_up_counting(counting->results, counting->error);
  strings_free(&data.files);
  VEC_FREE(&data.excluded);
  free(failures);
  free(cases);
}

static void note_counting_errors(struct counting *counting) {
  struct results *results = counting->results;
  results_note_error(results, counting->no_room);
  /* Tests that crash or hang leave no data, and they are the cause to report. */
  if (counting->error && results_exit_status(results) == EXIT_TEST_FAILED) {
    strings_add(&results->warnings, counting->error);
    free(counting->error);
  } else {
    results_note_error(results, counting->error);
  }
}

static void explore_and_store(struct run_context *context, struct found_inputs *found,
                              struct unchanged_tests *unchanged, struct base_comparison *comparison,
                              struct background *counting, struct results *results) {
  comparison_start(comparison, context, found, results);
  phase_end();
  size_t usable = count_usable(&found->inventory);
  printf("symtest: exploring %zu input%s%s\n", usable, text_plural(usable),
         found->preparation ? ", and preparing more" : "");
  fflush(stdout);
  struct exploration exploration = explore(context, found, &results->changes, comparison, counting);
  struct search_result *search = &exploration.search;
  unchanged_tests_keep(unchanged, &exploration.faults, &exploration.kept);
  finding_fates_tell(context, found, comparison, &exploration.faults, &exploration.kept, results);
  char *error = store_save(context->output.path, &exploration.kept);
  comparison_date(comparison, &context->triage, &exploration.faults);
  background_wait(counting);
  results_note_error(results, error);
  warn_of_unchanged_leaks(&found->inventory, &results->warnings);
  results_add_inputs(results, context, &found->inventory, &exploration.faults, search,
                     &exploration.kept);
  results->stats = search->stats;
  results->stats.cases = exploration.kept.count;
  results->samples = search->samples;
  results->losses = search->losses;
  results->hard_branches = search->hard_branches;
  move_warnings(results, &exploration.warnings);
  move_warnings(results, &search->warnings);
  search_result_free(search);
  cases_free(&exploration.kept);
}

/* With nothing to explore, the stored cases stay as they are. */
static void store_without_exploring(struct run_context *context, const struct found_inputs *found,
                                    struct unchanged_tests *unchanged, struct results *results) {
  faults_t faults = {0};
  cases_t kept = {0};
  if (unchanged->faults.count) {
    for (size_t i = context->committed_count; i < context->stored.count; i++)
      cases_take(&kept, &context->stored.items[i]);
    unchanged_tests_keep(unchanged, &faults, &kept);
    finding_fates_tell(context, found, &(struct base_comparison){0}, &faults, &kept, results);
    results_note_error(results, store_save(context->output.path, &kept));
  }
  results_note_error(results, explain_no_inputs(&found->inventory, results));
  results_add_inputs(results, context, &found->inventory, &faults, NULL, NULL);
  cases_free(&kept);
}

static double cpu_seconds(int who) {
  struct rusage usage = {0};
  getrusage(who, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static void run_steps(struct run_context *context, double counting_deadline,
                      struct results *results) {
  context->sandbox.setup.no_switches = true; /* only an export looks at them */
  puts("symtest: running the tests to find their inputs");
  fflush(stdout);
  struct found_inputs found = find_tests(context);
  struct unchanged_pass *pass = unchanged_pass_start(context, &found.inventory);
  find_inputs_to_explore(context, unchanged_pass_background(pass), &found);
  struct unchanged_tests unchanged = unchanged_pass_finish(pass, context, &found.inventory);
  bool ready = results_take_tests(results, &found);
  if (found.suite.warning) strings_add(&results->warnings, found.suite.warning);
  move_warnings(results, &found.added.drivers.warnings);
  move_warnings(results, &unchanged.warnings);
  size_t usable = count_usable(&found.inventory);
  struct base_comparison comparison = {0};
  struct counting counting = {{"counting coverage", .job = {count_coverage, .context = &counting}},
                              context,
                              &found,
                              results,
                              .deadline = counting_deadline};
  if (!ready || !usable) warn_of_findings_not_run(&context->stored, &results->warnings);
  if (ready && usable) {
    explore_and_store(context, &found, &unchanged, &comparison, &counting.background, results);
  } else if (ready) {
    store_without_exploring(context, &found, &unchanged, results);
    if (!process_signalled()) {
      background_start(&counting.background, context->executors.pool, 1);
      background_wait(&counting.background);
    }
  } else {
    results_add_inputs(results, context, &found.inventory, &(faults_t){0}, NULL, NULL);
  }
  note_counting_errors(&counting);
  phases_warn_of_cuts(&results->warnings);
  progress_begin("ending the test processes", 0);
  unchanged_tests_free(&unchanged);
  inventory_free(&found.inventory);
  run_context_stop(context); /* only processes that have ended count in the time below */
  comparison_end(&comparison);
  results->stats.cpu_seconds = cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN);
  results_add_public_functions(results, &found.added, &found.suite,
                               context->sites.of[VARIANT_COVERAGE]);
  found_inputs_free(&found);
  progress_end();
}

int command_run(const struct settings *settings) {
  double total_s = settings->total_time_s;
  double end = total_s ? clock_seconds() + total_s : INFINITY;
  double reports_s =
      fmin(TOTAL_REPORT_SECONDS + TOTAL_REPORT_PART * total_s, TOTAL_REPORT_MAX_PART * total_s);
  deadline_set(end - reports_s);
  struct run_context context;
  struct results results = results_start(settings);
  if (settings->diff && !strings_match(&settings->without, "differences"))
    results.comparison.extent = COMPARED_NOTHING;
  if (results_note_error(&results, run_context_open(&context, settings)) &&
      results_note_error(&results, report_find_tools()) &&
      results_note_error(&results, fuzzer_sync_check(&settings->corpus)) &&
      (!settings->diff || results_note_error(&results, report_changes(&results, settings->diff))))
    run_steps(&context, end - TOTAL_WRITING_PART * reports_s, &results);
  deadline_set(INFINITY);
  int status = results_publish(&results, settings, context.output.path);
  results_free(&results);
  run_context_close(&context);
  return status;
}
