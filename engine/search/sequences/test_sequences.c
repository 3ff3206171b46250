#include "engine/search/sequences/test_sequences.h"

#include "engine/search/sequences/recorded_steps.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/table.h"
#include "support/tuning.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/param.h>

typedef VEC(sequence_t) sequences_t;

/* What grouping knows of one recorded step. */
struct grouped_step {
  uint32_t parent; /* an earlier step of its group; its own index if it is the first */
  bool is_used;    /* a later step takes one of its outputs */
  uint8_t number;  /* its place in the group's sequence, from 1; or 0 if it is left out */
};

static uint32_t first_of_group(struct grouped_step *steps, uint32_t at) {
  while (steps[at].parent != at)
    at = steps[at].parent = steps[steps[at].parent].parent;
  return at;
}

static void join(struct grouped_step *steps, uint32_t a, uint32_t b) {
  a = first_of_group(steps, a), b = first_of_group(steps, b);
  steps[MAX(a, b)].parent = MIN(a, b);
}

static bool has_no_objects(const struct api_function *function) {
  for (unsigned output = 0; output <= function->slots.count; output++)
    if (api_output_type(function, output) != NO_TYPE) return false;
  return true;
}

/* Calls with no objects may work on the library's globals, so a row of them is a group too. */
static struct grouped_step *find_groups(const recorded_steps_t *recorded) {
  struct grouped_step *steps = xcalloc(recorded->count + 1, sizeof *steps);
  for (uint32_t at = 0; at < recorded->count; at++) {
    const struct recorded_step *each = &recorded->items[at];
    steps[at].parent = at;
    if (at && has_no_objects(each->step.function) && has_no_objects(each[-1].step.function))
      join(steps, at, at - 1);
    for (size_t i = 0; i < each->step.function->slots.count; i++) {
      if (each->step.arguments[i].form != ARGUMENT_OBJECT) continue;
      steps[each->sources[i]].is_used = true;
      join(steps, at, each->sources[i]);
    }
  }
  return steps;
}

/* Tests look at their objects over and over, which builds nothing. */
static bool only_looks_again(const sequence_t *sequence, const struct api_function *function) {
  bool is_repeat = false;
  VEC_EACH (step, sequence)
    is_repeat |= step->function == function;
  VEC_EACH (each, &function->slots)
    if (each->slot.kind == SLOT_OBJECT && !(each->slot.flags & SLOT_CONST)) return false;
  return is_repeat && !has_no_objects(function);
}

static void add_step(sequence_t *sequence, const struct recorded_step *recorded,
                     struct grouped_step *steps, uint32_t at) {
  const struct api_function *function = recorded->step.function;
  if (sequence->count == TEST_SEQUENCE_MAX_STEPS ||
      (!steps[at].is_used && only_looks_again(sequence, function)))
    return;
  struct step step = step_copy(&recorded->step);
  for (size_t i = 0; i < function->slots.count; i++) {
    if (step.arguments[i].form != ARGUMENT_OBJECT) continue;
    if (!steps[recorded->sources[i]].number) {
      step_free(&step);
      return;
    }
    step.arguments[i].step = steps[recorded->sources[i]].number - 1;
  }
  VEC_PUSH(sequence, step);
  steps[at].number = sequence->count;
}

/* A sequence for each group. Its last releases are left out, so that its objects can be used. */
static sequences_t split(const recorded_steps_t *recorded) {
  struct grouped_step *steps = find_groups(recorded);
  sequence_t *groups = xcalloc(recorded->count + 1, sizeof *groups);
  for (uint32_t at = 0; at < recorded->count; at++)
    add_step(&groups[first_of_group(steps, at)], &recorded->items[at], steps, at);
  sequences_t sequences = {0};
  for (sequence_t *group = groups; group < groups + recorded->count; group++) {
    while (group->count > 1 && step_releases(&group->items[group->count - 1]))
      step_free(&group->items[--group->count]);
    if (group->count) VEC_PUSH(&sequences, *group);
  }
  free(groups);
  free(steps);
  return sequences;
}

/* The first invocation of each program, then the second of each, and so on. */
static targets_t choose_runs(const struct inventory *inventory) {
  targets_t runs = {0};
  for (uint64_t round = 1; round <= TEST_SEQUENCE_RUNS_OF_PROGRAM; round++) {
    struct table starts = {0};
    VEC_EACH (item, &inventory->whole_runs) {
      const struct invocation *invocation = item->input->invocation;
      if (!invocation->api && !invocation->skip_reason && runs.count < TEST_SEQUENCE_RUNS &&
          ++*table_at(&starts, hash_text(invocation->program, 0)) == round)
        VEC_PUSH(&runs, item->own);
    }
    table_free(&starts);
  }
  return runs;
}

struct recording {
  const struct test_sequences_request *request;
  const struct api *api;
  targets_t runs;
  sequences_t *found; /* for each run */
  /* Summed over the threads, since some of them may be busy with the sanitizers' pass. */
  double budget_ms;
  atomic_uint_fast64_t spent_ms;
};

static void record_run(void *context, size_t index) {
  struct recording *recording = context;
  const struct test_sequences_request *request = recording->request;
  const struct target *target = recording->runs.items[index];
  if ((double)recording->spent_ms > recording->budget_ms || process_interrupted()) return;
  double start = clock_seconds();
  struct executor *executor = executors_current(request->executors);
  struct run run = executor_run(
      executor, target, MODE_SANITIZER, &target->input->original,
      (struct run_options){BATCH_TRACE_CALLS, .go_on = true, .max_calls = TEST_SEQUENCE_MAX_CALLS,
                           .cpu_limit_ms = request->time_s ? TEST_SEQUENCE_CPU_MS : 0});
  struct lifted_run lifted = lift_run(&run);
  fork_servers_release(executor_servers(executor), target, MODE_SANITIZER);
  recorded_steps_t steps =
      recorded_steps_of(&lifted, recording->api, target->input->invocation, request->symbolizer);
  recording->found[index] = split(&steps);
  recorded_steps_free(&steps);
  lifted_run_free(&lifted);
  recording->spent_ms += (uint64_t)((clock_seconds() - start) * 1e3);
}

/* Takes the sequence. `seen` has the hashes of those so far, and counts those of each shape. */
static void keep_if_new(test_sequences_t *kept, sequence_t steps, struct table *seen) {
  struct test_sequence sequence = {.steps = steps};
  sequence_encode(&steps, &sequence.bytes);
  uint64_t shape = 0;
  VEC_EACH (step, &steps)
    shape = hash_number(step->function->id, shape);
  if (kept->count < TEST_SEQUENCES && sequence.bytes.size <= SEQUENCE_MAX_BYTES &&
      table_add(seen, bytes_hash(&sequence.bytes, 0)) &&
      ++*table_at(seen, shape) <= TEST_SEQUENCES_OF_SHAPE) {
    VEC_PUSH(kept, sequence);
    return;
  }
  sequence_free(&sequence.steps);
  bytes_free(&sequence.bytes);
}

static test_sequences_t record_for(const struct test_sequences_request *request,
                                   const struct api *api) {
  double seconds = request->time_s ? 1 + request->time_s / TEST_SEQUENCE_SHARE : INFINITY;
  struct recording recording = {request, api, choose_runs(request->inventory),
                                .budget_ms = seconds * 1e3 * (double)request->executors->count};
  size_t count = recording.runs.count, longest = 0;
  recording.found = xcalloc(count + 1, sizeof *recording.found);
  pool_for(request->executors->pool, count, record_run, &recording);
  for (size_t run = 0; run < count; run++)
    longest = MAX(longest, recording.found[run].count);
  test_sequences_t kept = {0};
  struct table seen = {0};
  for (size_t at = 0; at < longest;
       at++) /* by turns, so that one test does not take all the room */
    for (const sequences_t *found = recording.found; found < recording.found + count; found++)
      if (at < found->count) keep_if_new(&kept, found->items[at], &seen);
  for (size_t run = 0; run < count; run++)
    VEC_FREE(&recording.found[run]);
  table_free(&seen);
  free(recording.found);
  VEC_FREE(&recording.runs);
  return kept;
}

recorded_apis_t test_sequences_record(const struct test_sequences_request *request) {
  recorded_apis_t recorded = {0};
  VEC_EACH (item, &request->inventory->whole_runs) {
    const struct api *api = item->input->invocation->api;
    if (api) VEC_PUSH(&recorded, (struct recorded_api){api, record_for(request, api)});
  }
  return recorded;
}

test_sequences_t test_sequences_for(const recorded_apis_t *recorded, const struct api *api) {
  VEC_EACH (each, recorded)
    if (each->api == api) return each->sequences;
  return (test_sequences_t){0};
}

void recorded_apis_free(recorded_apis_t *recorded) {
  VEC_EACH (each, recorded) {
    VEC_EACH (sequence, &each->sequences) {
      sequence_free(&sequence->steps);
      bytes_free(&sequence->bytes);
    }
    VEC_FREE(&each->sequences);
  }
  VEC_FREE(recorded);
}
