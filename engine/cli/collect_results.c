#include "engine/cli/collect_results.h"

#include "engine/corpus/matching.h"
#include "engine/execute/whole_runs.h"
#include "engine/triage/input_source.h"
#include "report/report.h"
#include "support/table.h"
#include "support/text.h"

#include <string.h>

struct results results_start(const struct settings *settings) {
  struct results results = {.root = xstrdup(settings->root), .seed = settings->seed};
  if (settings->shard.count > 1) {
    results.shard = settings->shard.index;
    results.shards = settings->shard.count;
  }
  return results;
}

bool results_note_error(struct results *results, char *error) {
  if (results->error)
    free(error);
  else
    results->error = error;
  return !results->error;
}

bool results_take_tests(struct results *results, struct found_inputs *found) {
  char *error = found->error;
  results->tests = found->suite.tests;
  found->suite.tests = (test_results_t){0};
  found->error = NULL;
  return results_note_error(results, error);
}

static char *replay_command(const struct run_context *context, const char *id) {
  const struct settings *settings = context->settings;
  struct bytes command = {0};
  bytes_printf(&command, "symtest replay -C ");
  text_append_shell_word(&command, context->build);
  if (strcmp(settings->out, "symtest-out") != 0) {
    bytes_printf(&command, " --out ");
    text_append_shell_word(&command, settings->out);
  }
  if (settings->config) {
    bytes_printf(&command, " --config ");
    text_append_shell_word(&command, settings->config);
  }
  bytes_printf(&command, " %s", id);
  return (char *)command.data;
}

/* `index_of` gives an input's index in the results plus 1, by its id. */
static void add_figures(struct results *results, const struct table *index_of,
                        const struct inventory *inventory, const struct search_result *search,
                        const cases_t *kept) {
  results->failures = search->failures;
  VEC_EACH (spent, &search->targets) {
    if (spent->target->input->kind->is_sequence) {
      results->new_calls.runs += spent->runs;
      continue;
    }
    struct input_result *input =
        &results->inputs.items[table_get(index_of, spent->target->input->id) - 1];
    input->runs = spent->runs;
    input->seconds = spent->seconds;
  }
  matched_cases_t matches = match_cases(kept, inventory);
  VEC_EACH (matched, &matches) {
    results->failures.cases += matched->stored->failure.place != 0;
    if (!matched->item || matched->stored->failure.place) continue;
    uint64_t number = table_get(index_of, matched->item->input->id);
    if (number) results->inputs.items[number - 1].cases++;
    results->new_calls.cases += matched->item->input->kind->is_sequence;
  }
  VEC_FREE(&matches);
}

static void add_finding(struct results *results, const struct run_context *context,
                        const struct fault *fault, size_t input_index) {
  const struct input *input = fault->target->input;
  struct finding finding = fault->finding;
  if (fault->doubt && !finding.doubt) finding.doubt = xstrdup(doubt_text(fault->doubt));
  finding.input = input_index;
  if (target_is_whole_run(fault->target))
    finding.unchanged_test = xstrdup(invocation_test_shown(input->invocation));
  finding.before = bytes_copy(input->original.data, input->original.size);
  if (!finding.failure || !bytes_equal(&finding.before, &finding.after))
    input_as_source(&context->executors, fault->target, &finding.after, &finding.before_source,
                    &finding.after_source);
  finding.case_path = xformat("cases/%s", finding.id);
  finding.replay = replay_command(context, finding.id);
  VEC_PUSH(&results->findings, finding);
}

static void add_misuse(struct results *results, struct fault *fault) {
  struct finding *finding = &fault->finding;
  struct misuse misuse = {.kind = xstrdup(finding->kind),
                          .reason = xstrdup(doubt_text(fault->doubt)),
                          .place = finding->place};
  memcpy(misuse.id, finding->id, sizeof misuse.id);
  VEC_PUSH(&results->misuses, misuse);
  finding->place = (struct frame){0};
  finding_free(finding);
}

static void warn_of_skipped_driver(struct results *results, const struct inventory_item *item) {
  char *reason = skip_text(&item->skip);
  if (reason)
    strings_addf(&results->warnings, "%s: skipped: %s", item->input->invocation->test, reason);
  free(reason);
}

void results_add_inputs(struct results *results, const struct run_context *context,
                        const struct inventory *inventory, faults_t *faults,
                        const struct search_result *search, const cases_t *kept) {
  struct table index_of = {0};
  VEC_EACH (item, &inventory->items) {
    const struct input *input = item->input;
    if (item->skip.reason == SKIP_OTHER_SHARD || item->is_repeat) continue;
    if (input->kind->is_sequence) {
      warn_of_skipped_driver(results, item);
      continue;
    }
    VEC_PUSH(&results->inputs,
             (struct input_result){.origin = xstrdup(input->origin),
                                   .kind = xstrdup(input->kind->name),
                                   .test = xstrdup(invocation_test_shown(input->invocation)),
                                   .skip_reason = skip_text(&item->skip),
                                   .size = input->original.size});
    *table_at(&index_of, input->id) = results->inputs.count;
  }
  if (search) add_figures(results, &index_of, inventory, search, kept);
  VEC_EACH (fault, faults) {
    if (doubt_is_misuse(fault->doubt))
      add_misuse(results, fault);
    else
      add_finding(results, context, fault, table_get(&index_of, fault->target->input->id) - 1);
  }
  VEC_FREE(faults);
  table_free(&index_of);
}

static void print_error(const char *error) {
  fflush(stdout);
  if (error) fprintf(stderr, "symtest: %s\n", error);
}

int results_publish(struct results *results, const struct settings *settings, const char *out) {
  results_note_error(results, report_history(results, out));
  bool passed = report_gates(results, &(struct gates){settings->min_lines, settings->min_branches,
                                                      settings->no_drop, settings->no_differences});
  results->exit = results_exit_status(results);
  if (!passed && results->exit != EXIT_BROKEN) results->exit = EXIT_FINDING;
  report_uncovered(results, symbolizer_demangle);
  char *error = report_write(results, out);
  report_print(results, out, settings->verbose, stdout);
  if (!error) return results->exit;
  print_error(error);
  free(error);
  return results->exit == EXIT_FINDING ? EXIT_FINDING : EXIT_BROKEN;
}

int results_finish_quietly(const struct results *results) {
  print_error(results->error);
  return results_exit_status(results);
}
