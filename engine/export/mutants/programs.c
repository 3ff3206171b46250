#include "engine/export/mutants/programs.h"

#include "engine/api/sequence.h"
#include "engine/export/examine.h"
#include "engine/export/sequence/puzzles.h"

#include <string.h>

struct listing {
  const struct export_plan *plan;
  const struct mutant_table *table;
  bool with_beginnings;
  tried_programs_t *of_case;
};

struct target_candidate program_candidate(const struct export_plan *plan,
                                          const struct tried_program *program) {
  const struct exported_case *exported = &plan->cases.items[program->origin];
  return (struct target_candidate){exported->target, &program->bytes, exported->stored->failure};
}

bool program_run(const struct export_options *options, struct target_candidate candidate,
                 struct run *run) {
  *run = executor_run(
      executors_current(options->executors), candidate.target, MODE_COVERAGE, candidate.bytes,
      (struct run_options){batch_flags_for(options, candidate.target),
                           .cost_limit = MUTANTS_MAX_CASE_COST, .cpu_limit_ms = MUTANTS_CPU_MS,
                           .failure = candidate.failure});
  return run_could_be_test(run, candidate.failure);
}

bool program_is_doubtful(struct target_candidate candidate, const struct run *run) {
  sequence_t sequence = {0};
  bool is_doubtful =
      run->sequence &&
      sequence_decode(candidate.target->input->invocation->api, candidate.bytes, &sequence) &&
      (sequence_has_doubtful_setup(&sequence, run->sequence) ||
       sequence_count_misuses(&sequence, run->sequence) ||
       (candidate.failure.place && sequence_ends_by_throwing(&sequence, run->sequence)));
  sequence_free(&sequence);
  return is_doubtful;
}

bool program_is_clean(const struct export_options *options, struct target_candidate candidate) {
  struct run run =
      executor_run(executors_current(options->executors), candidate.target, MODE_SANITIZER,
                   candidate.bytes, (struct run_options){.failure = candidate.failure});
  return outcome_is_normal(run.result.outcome) && !*run.sanitizer_output;
}

/* Takes the bytes. `is_met` marks the mutants to leave out, and gets those that it meets. */
static void add_program(const struct listing *listing, const struct exported_case *exported,
                        struct bytes bytes, size_t steps, uint8_t *is_met) {
  size_t origin = exported - listing->plan->cases.items;
  struct tried_program program = {origin, bytes,
                                  .length = bytes.size + steps * MUTANTS_BYTES_PER_STEP};
  struct run run;
  mutant_copies_t met = {0};
  struct target_candidate candidate = program_candidate(listing->plan, &program);
  if (program_run(listing->plan->options, candidate, &run)) {
    met = mutants_met(listing->table, &run);
    program.is_doubtful = program_is_doubtful(candidate, &run);
  }
  VEC_EACH (copy, &met) {
    if (!is_met || !is_met[copy->mutant]) VEC_PUSH(&program.met, *copy);
    if (is_met) is_met[copy->mutant] = true;
  }
  VEC_FREE(&met);
  if (program.met.count)
    VEC_PUSH(&listing->of_case[origin], program);
  else
    bytes_free(&bytes);
}

static void list_case(void *context, struct exported_case *exported) {
  const struct listing *listing = context;
  const struct bytes *whole = &exported->stored->bytes;
  const struct input *input = exported->target->input;
  sequence_t sequence = {0};
  if (input->kind->is_sequence && !sequence_decode(input->invocation->api, whole, &sequence))
    sequence_free(&sequence);
  uint8_t *is_met = xcalloc(listing->table->all.count + 1, 1);
  for (size_t steps = 1; listing->with_beginnings && steps < sequence.count; steps++) {
    struct bytes beginning = {0};
    sequence_encode(&(sequence_t){sequence.items, steps, 0}, &beginning);
    add_program(listing, exported, beginning, steps, is_met);
  }
  add_program(listing, exported, bytes_copy(bytes_text(whole), whole->size), sequence.count, NULL);
  free(is_met);
  sequence_free(&sequence);
}

/* Sequences come first, since they check the most, and what needs a failure last. */
static uint64_t group_of(const struct export_plan *plan, const struct tried_program *program) {
  const struct exported_case *exported = &plan->cases.items[program->origin];
  const struct input *input = exported->target->input;
  uint64_t rank = exported->stored->failure.place ? 2 : !input->kind->is_sequence;
  return rank << 62 | input->id >> 2;
}

static int by_group_and_length(const void *a, const void *b, void *plan) {
  const struct tried_program *first = a, *second = b;
  uint64_t left = group_of(plan, first), right = group_of(plan, second);
  if (left == right) left = first->length, right = second->length;
  if (left == right) left = first->origin, right = second->origin;
  return (left > right) - (left < right);
}

tried_programs_t programs_list(const struct export_plan *plan, const struct mutant_table *table,
                               const case_list_t *cases, bool with_beginnings) {
  struct listing listing = {plan, table, with_beginnings,
                            xcalloc(plan->cases.count + 1, sizeof(tried_programs_t))};
  cases_visit(plan, cases, list_case, &listing);
  tried_programs_t all = {0};
  for (size_t i = 0; i < plan->cases.count; i++) {
    VEC_EACH (program, &listing.of_case[i])
      VEC_PUSH(&all, *program);
    VEC_FREE(&listing.of_case[i]);
  }
  free(listing.of_case);
  if (all.count)
    qsort_r(all.items, all.count, sizeof *all.items, by_group_and_length, (void *)plan);
  return all;
}

void programs_free(tried_programs_t *programs) {
  VEC_EACH (program, programs) {
    bytes_free(&program->bytes);
    VEC_FREE(&program->met);
  }
  VEC_FREE(programs);
}
