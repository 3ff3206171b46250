#include "engine/search/failures/task.h"

#include "engine/api/releases.h"
#include "engine/execute/work.h"
#include "engine/triage/failures/examine.h"
#include "support/hash.h"
#include "support/process.h"

#include <signal.h>
#include <sys/param.h>

/* The program at hand. */
struct program_work {
  struct task *task;
  struct failure_work *work;
  struct bytes bytes;
  uint64_t hash, cost;
  bool is_original;
  VEC(struct failure_place) places;
  struct table passed;         /* the sites, when nothing fails */
  struct lifted_run sound;     /* that run */
  struct failure_trial *trial; /* null until it is needed */
};

/* What a run with a failure showed in the coverage variant. */
struct error_path {
  struct run_result result;
  struct failure_summary summary;
  uint64_t hash; /* of the library's sites that only the failure leads to; 0 if there are none */
  bool is_reported;
  VEC(uint32_t) new_sites;
};

static const struct site_info *site_at(const struct program_work *program, uint32_t site) {
  return sites_at(program->task->context->triage->sites.of[VARIANT_COVERAGE], site);
}

static bool has_room(const struct task *task) {
  return task->work < task->max_work && clock_seconds() < task->deadline && !process_interrupted();
}

static struct run run_for_coverage(struct program_work *program, struct run_options options) {
  struct task *task = program->task;
  options.flags = task->in_place ? BATCH_IN_PLACE : 0;
  options.go_on = options.keep_calls = true;
  options.cpu_limit_ms = FAILURE_CPU_MS;
  if (!program->cost && !program->is_original)
    options.cost_limit = executor_unoptimised_cost_limit(task->target);
  if (program->cost)
    options.cost_limit = RUN_COST_FACTOR * program->cost + RUN_COST_ALLOWANCE / RUN_COST_FACTOR;
  struct run run =
      executor_run(task_executor(task), task->target, MODE_COVERAGE, &program->bytes, options);
  program->work->runs++;
  task->work += (task->in_place ? WORK_PER_BATCH : WORK_PER_FORK) +
                WORK_COVERAGE_FACTOR * task_work_of_result(task, &run.result, 0);
  return run;
}

static bool list_places(struct program_work *program) {
  struct run run = run_for_coverage(program, (struct run_options){.lists_failures = true});
  if (!outcome_is_normal(run.result.outcome)) return false;
  program->cost = run.result.cost + 1;
  feedback_add_hits(&program->work->feedback, run.hits, run.hit_count);
  for (uint32_t i = 0; i < run.hit_count; i++)
    table_add(&program->passed, run.hits[i].site);
  for (uint32_t i = 0; i < run.failures->place_count; i++)
    VEC_PUSH(&program->places, run.failures->places[i]);
  program->sound = lift_run(&run);
  return true;
}

static struct error_path follow(struct program_work *program, struct failure failure) {
  struct run run = run_for_coverage(program, (struct run_options){.failure = failure});
  const struct feedback *feedback = &program->work->feedback;
  struct error_path path = {run.result, .summary = run.failures->summary};
  for (uint32_t i = 0; i < run.hit_count; i++) {
    uint32_t site = run.hits[i].site;
    if (table_get(&program->passed, site) || site_at(program, site)->role != ROLE_LIBRARY) continue;
    path.hash += site_at(program, site)->hash;
    if (site < feedback->site_count && !(feedback->seen[site] & SEEN_NORMAL))
      VEC_PUSH(&path.new_sites, site);
  }
  struct lifted_run lifted = lift_run(&run);
  path.is_reported = !observations_agree_on_call(&program->sound.observation, &lifted.observation,
                                                 path.summary.call);
  lifted_run_free(&lifted);
  return path;
}

/* REACTION_COUNT if the run does not tell, as when a wrapper only hands the result on. It is usual
 * not to check a write, a seek or a close, so that tells nothing either. */
static enum reaction reaction_of(const struct error_path *path) {
  enum fallible_operation operation = fallibles[path->summary.function].operation;
  enum failed_call_end end = path->summary.end;
  bool crashes = path->result.outcome == OUTCOME_FAULT &&
                 (path->result.status == SIGSEGV || path->result.status == SIGBUS);
  if (operation == OPERATION_NEW)
    return end == FAILED_CALL_RETURNED ? REACTION_RETURNS : REACTION_PASSES_BAD_ALLOC;
  if (!path->hash)
    return crashes || (!path->is_reported && operation <= OPERATION_READ &&
                       path->result.outcome == OUTCOME_ENDED)
               ? REACTION_IGNORES
               : REACTION_COUNT;
  if (end == FAILED_CALL_THREW) return REACTION_THROWS;
  if (end == FAILED_CALL_JUMPED) return REACTION_JUMPS;
  if (end == FAILED_CALL_RETURNED ||
      (!path->summary.call && path->result.outcome == OUTCOME_EXITED))
    return REACTION_RETURNS;
  if (crashes) return REACTION_IGNORES;
  return path->result.outcome == OUTCOME_FAULT || path->result.outcome == OUTCOME_EXITED
             ? REACTION_ABORTS
             : REACTION_COUNT;
}

/* One line that crashes is one unchecked call, however many callers it has. */
static void note_reaction(struct failure_work *work, const struct error_path *path) {
  enum reaction reaction = reaction_of(path);
  enum fallible_operation operation = fallibles[path->summary.function].operation;
  bool crashes = reaction == REACTION_IGNORES && path->result.outcome == OUTCOME_FAULT;
  if (reaction != REACTION_COUNT)
    VEC_PUSH(
        &work->reactions,
        (struct reaction_seen){hash_number(path->summary.site + path->summary.function,
                                           crashes ? path->result.fault_key : path->summary.caller),
                               operation <= OPERATION_NEW ? RESOURCE_MEMORY : RESOURCE_IO, reaction,
                               operation == OPERATION_NEW});
}

static bool examine(struct program_work *program, struct failure failure) {
  struct task *task = program->task;
  const struct executor *executor = task_executor(task);
  uint64_t searches = executor_leak_searches(executor),
           runs = program->trial ? program->trial->runs : 0;
  if (!program->trial)
    program->trial = failure_trial_start(task->context->triage, task->target, &program->bytes);
  bool is_clean = false;
  faults_append(&task->faults, failure_examine(program->trial, failure, &is_clean));
  task->work += (program->trial->runs - runs) *
                    (WORK_PER_SANITIZED_RUN + program->cost * WORK_PER_SANITIZED_BRANCH) +
                (executor_leak_searches(executor) - searches) * WORK_PER_LEAK_SEARCH;
  return is_clean;
}

static bool deserves_sanitizers(struct program_work *program, struct failure failure,
                                const struct error_path *path) {
  struct failure_work *work = program->work;
  const struct input *input = program->task->target->input;
  if (path->result.outcome > OUTCOME_FAULT) return false;
  if (!outcome_is_normal(path->result.outcome)) {
    uint64_t crash =
        hash_number(path->result.fault_key, hash_number(path->summary.site, path->summary.caller));
    return feedback_first_time(
        &work->feedback, hash_number(work->turn + input->kind->is_sequence * TURN_COUNT, crash));
  }
  if (work->turn == TURN_FOR_COVERAGE && !path->new_sites.count) return false;
  /* A test's own calls may destroy what a sequence's do not, and the reverse. */
  uint64_t key =
      hash_number(path->hash + failure.way, hash_number(path->summary.site, path->summary.caller));
  key = hash_number(input->kind->is_sequence + 2 * (failure.occurrence > 1), key);
  /* Whether a block leaks depends on what was allocated before. */
  return feedback_first_time(&work->feedback, key) || path->new_sites.count ||
         (work->turn == TURN_THOROUGH &&
          feedback_first_time(&work->feedback, hash_number(failure.place + input->id, key)));
}

/* Returns how many later calls would fail too if the failure persisted. */
static uint32_t try_failure(struct program_work *program, struct failure failure) {
  struct error_path path = follow(program, failure);
  struct failure_work *work = program->work;
  if (path.summary.has_happened && failure.way == FAILURE_ONCE) note_reaction(work, &path);
  if (path.summary.has_happened && deserves_sanitizers(program, failure, &path)) {
    bool is_clean = examine(program, failure) && path.result.outcome <= OUTCOME_EXITED;
    if (is_clean && path.new_sites.count)
      VEC_PUSH(&work->finds, (struct failure_find){
                                 bytes_copy(program->bytes.data, program->bytes.size), failure});
    /* Another program may get there cleanly, but not every one is to be examined for it. */
    VEC_EACH (site, &path.new_sites)
      if (is_clean ||
          !feedback_first_time(&work->feedback,
                               hash_number(site_at(program, *site)->hash,
                                           rng_below(&program->task->rng, FAILURE_UNCLEAN_TRIES))))
        work->feedback.seen[*site] |= SEEN_NORMAL;
  }
  VEC_FREE(&path.new_sites);
  return path.summary.later_failures;
}

/* The first call at a place, the second and the last are those at which the most differs: a list is
 * empty, has an item, or is full. */
static void try_place(struct program_work *program, const struct failure_place *place) {
  struct failure_work *work = program->work;
  bool is_thorough = work->turn == TURN_THOROUGH;
  uint32_t tries = MIN(place->count, is_thorough ? FAILURE_THOROUGH_CALLS : FAILURE_USUAL_CALLS);
  uint64_t scope = is_thorough ? program->hash
                               : 2 * work->turn + program->task->target->input->kind->is_sequence;
  for (uint32_t number = 1; number <= tries && has_room(program->task); number++) {
    struct failure failure = {place->place, .occurrence = number == tries ? place->count : number};
    if (!feedback_first_time(&work->feedback, hash_number(place->place + number, scope))) continue;
    if (try_failure(program, failure)) {
      failure.way = FAILURE_PERSISTS;
      try_failure(program, failure);
    }
    failure.way = FAILURE_SHORT;
    if (fallibles[place->function].traits & FALLIBLE_COUNTS) try_failure(program, failure);
  }
}

/* False if the task had no room to finish it. */
static bool try_program(struct task *task, const struct bytes **planned) {
  const struct bytes *bytes = *planned;
  const struct input *input = task->target->input;
  struct program_work program = {
      task, &task->failures, .bytes = bytes_copy(bytes->data, bytes->size),
      .is_original = bytes == &input->original, .hash = bytes_hash(bytes, input->id)};
  if (input->kind->is_sequence) sequence_add_releases(input->invocation->api, &program.bytes);
  if (!list_places(&program) || !program.places.count) *planned = NULL;
  VEC_EACH (place, &program.places)
    try_place(&program, place);
  if (program.trial) failure_trial_free(program.trial);
  lifted_run_free(&program.sound);
  table_free(&program.passed);
  VEC_FREE(&program.places);
  bytes_free(&program.bytes);
  return !*planned || has_room(task);
}

void failure_task_run(struct task *task) {
  struct failure_work *work = &task->failures;
  while (work->finished < work->program_count && has_room(task) &&
         try_program(task, &work->programs[work->finished]))
    work->finished++;
}
