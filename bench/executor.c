/* Usage: bench-executor [OPTIONS] -- COMMAND
 *
 * Runs mutations of the command's first input for --time, in place and then in forks, and prints
 * the runs a second of each as JSON. Making the candidates counts, as it does for AFL++. */
#include "engine/commands/study.h"
#include "engine/discover/survey.h"
#include "engine/search/mutator.h"
#include "support/process.h"

static double runs_a_second(const struct workspace *workspace, const struct input *input,
                            bool in_place) {
  static struct candidates candidates;
  struct mutator mutator = {.rng = &(struct rng){workspace->settings->seed},
                            .fields = &(fields_t){0},
                            .max_size = input_max_size(input),
                            .element_size = input->shape.element_size};
  struct bytes child = {0};
  double start = clock_seconds(), runs = 0;
  while (clock_seconds() < start + workspace->settings->time_s) {
    for (candidates_clear(&candidates); candidates.count < BATCH_MAX_RUNS;) {
      mutator_make(&mutator, &input->original, &child);
      if (input_fit(input, &child)) candidates_add(&candidates, &child, SITE_UNKNOWN);
    }
    executor_run_all(workspace_executor(workspace), input, MODE_PLAIN, &candidates, in_place,
                     UINT64_MAX);
    for (uint32_t i = 0; i < candidates.count; i++)
      runs += outcome_is_normal(candidates.results[i].outcome);
  }
  bytes_free(&child);
  return runs / (clock_seconds() - start);
}

int main(int argc, char **argv) {
  struct settings settings = settings_read(argc - 1, argv + 1);
  struct study study;
  if (!study_open(&study, &settings) || !study_discover(&study, &(strings_t){0}, NULL))
    die("%s", study.results.error);
  survey_take_baselines(study.workspace, &study.inputs, MODE_CHECKED);
  if (!study.inputs.count || study.inputs.items[0]->skip_reason) die("there is no input to run");
  for (int in_place = 1; in_place >= 0; in_place--)
    printf("{\"name\": \"%s\", \"runs\": %.0f}\n", in_place ? "place" : "fork",
           runs_a_second(study.workspace, study.inputs.items[0], in_place));
  study_close(&study);
  settings_free(&settings);
  return 0;
}
