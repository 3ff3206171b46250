/* Usage: bench-executor [OPTIONS] -- COMMAND
 *
 * Runs mutations of the command's first input for --time, in place and then in forks, and prints
 * the runs a second of each as JSON. Making the candidates counts, as it does for AFL++. */
#include "engine/cli/find_inputs.h"
#include "engine/search/mutator.h"
#include "support/process.h"

static double runs_a_second(const struct run_context *context, const struct target *target,
                            bool in_place) {
  static struct candidates candidates;
  const struct input *input = target->input;
  struct mutator mutator = {.rng = &(struct rng){context->settings->seed},
                            .fields = &(fields_t){0},
                            .max_size = input_max_size(input),
                            .element_size = input->format.element_size};
  struct bytes child = {0};
  double start = clock_seconds(), runs = 0;
  while (clock_seconds() < start + context->settings->time_s) {
    for (candidates_clear(&candidates); candidates.count < BATCH_MAX_RUNS;) {
      mutator_make(&mutator, &input->original, &child);
      if (input_fit(input, &child)) candidates_add(&candidates, &child, SITE_UNKNOWN);
    }
    executor_run_all(executors_current(&context->executors), target, MODE_PLAIN, &candidates,
                     in_place, UINT64_MAX);
    for (uint32_t i = 0; i < candidates.count; i++)
      runs += outcome_is_normal(candidates.results[i].outcome);
  }
  bytes_free(&child);
  return runs / (clock_seconds() - start);
}

int main(int argc, char **argv) {
  struct settings settings = settings_read(argc - 1, argv + 1);
  struct run_context context;
  char *error = run_context_open(&context, &settings);
  if (error) die("%s", error);
  struct found_inputs found = find_all_inputs(&context, MODE_SANITIZER);
  if (found.error) die("%s", found.error);
  if (!found.inventory.items.count || !found.inventory.items.items[0].target)
    die("there is no input to run");
  for (int in_place = 1; in_place >= 0; in_place--)
    printf("{\"name\": \"%s\", \"runs\": %.0f}\n", in_place ? "place" : "fork",
           runs_a_second(&context, found.inventory.items.items[0].target, in_place));
  found_inputs_free(&found);
  run_context_close(&context);
  settings_free(&settings);
  return 0;
}
