#include "engine/search/differences/task.h"

#include "engine/execute/work.h"
#include "support/hash.h"
#include "support/process.h"

struct comparing {
  struct task *task;
  struct compare_work *work;
  struct mutant_maker maker;
  struct compared_runs compared;
  struct bytes mutant, observed;
  sequence_t donors[COMPARE_TASK_PROGRAMS];
};

uint64_t suspect_key(const struct suspect *suspect) {
  return hash_number(suspect->hunks, suspect->key);
}

static bool has_room(const struct comparing *job) {
  const struct task *task = job->task;
  return task->work < task->max_work && clock_seconds() < task->deadline &&
         !process_interrupted() && !job->work->is_lost;
}

/* Returns whether the path is new enough for the sanitizers. Only a driver has them ready to run.
 */
static bool note_path(struct comparing *job, const struct bytes *bytes, const struct run *run) {
  struct compare_work *work = job->work;
  struct reaching_program program = {.cost = run->result.cost};
  bool has_new_marker = false;
  for (const struct hit *hit = run->hits; hit < run->hits + run->hit_count; hit++) {
    if (!hunks_of_site(&work->comparer->hunks, hit->site)) continue;
    VEC_PUSH(&program.markers, hit->site);
    has_new_marker |= !work->feedback.seen[hit->site];
  }
  struct novelty novelty = feedback_add_hits(&work->feedback, run->hits, run->hit_count);
  if (novelty.directions || novelty.counts) {
    program.bytes = bytes_copy(bytes->data, bytes->size);
    VEC_PUSH(&work->reaching, program);
  } else {
    VEC_FREE(&program.markers);
  }
  return has_new_marker || (novelty.directions && work->observers);
}

static bool is_news(const struct compare_work *work, const struct suspect *suspect) {
  uint64_t known = table_get(&work->smallest, suspect_key(suspect));
  return !known || suspect->bytes.size < known / 2;
}

/* A loop that one revision does not end may have left its array. */
static bool runs_away_anew(struct comparing *job) {
  const struct outcomes *runs = job->compared.runs;
  bool is_slow[] = {runs[0].result.outcome >= OUTCOME_TOO_SLOW,
                    runs[1].result.outcome >= OUTCOME_TOO_SLOW};
  const struct outcomes *slow = &runs[is_slow[1]];
  return is_slow[0] != is_slow[1] && slow->calls.count &&
         feedback_first_time(&job->work->feedback, slow->calls.items[slow->calls.count - 1].callee);
}

/* `seeming` is what differs without controls. */
static void examine(struct comparing *job, struct suspect suspect, struct divergence seeming) {
  struct task *task = job->task;
  struct compare_work *work = job->work;
  comparer_run_controls(work->comparer,
                        (struct compared_program){task->target, .bytes = &suspect.bytes},
                        &job->compared);
  task->work += REVISION_COUNT * (WORK_PER_SANITIZED_RUN +
                                  job->compared.runs->result.cost * WORK_PER_SANITIZED_BRANCH);
  struct divergence divergence = outcomes_diverge(&job->compared, (struct key_filter){0});
  if (seeming.key && divergence.key != seeming.key) {
    VEC_PUSH(&work->noisy, seeming.key + task->target->input->id);
    ++*table_at(&work->noise, seeming.key + task->target->input->id);
  }
  suspect.key = divergence.key;
  suspect.calls = divergence.call + 1;
  if (!divergence.key || !is_news(work, &suspect)) return;
  *table_at(&work->smallest, suspect_key(&suspect)) = suspect.bytes.size + 1;
  suspect.bytes = bytes_copy(suspect.bytes.data, suspect.bytes.size);
  VEC_PUSH(&work->suspects, suspect);
}

/* What has been noise is still looked at now and then, since it may also differ for a real cause. A
 * new path is examined even if nothing seems to differ: an overflow may show only under ASan. */
static void compare(struct comparing *job, const struct bytes *bytes) {
  struct task *task = job->task;
  struct compare_work *work = job->work;
  mutant_observe(&job->maker, bytes, &job->observed);
  struct run run =
      comparer_run(work->comparer, (struct compared_program){task->target, .bytes = &job->observed},
                   &job->compared);
  work->is_lost = !work->runs && bytes_equal(bytes, &task->target->input->original) &&
                  job->compared.runs[REVISION_BASE].result.outcome == OUTCOME_LOST;
  work->runs++;
  task->work += REVISION_COUNT *
                ((task->in_place ? WORK_PER_BATCH : WORK_PER_FORK) +
                 WORK_COVERAGE_FACTOR * task_work_of_result(task, &run.result, job->observed.size));
  struct suspect suspect = {task->target, job->observed,
                            .hunks = hunks_reached(&work->comparer->hunks, &run)};
  work->reached |= suspect.hunks;
  bool is_new_path =
      outcome_is_normal(run.result.outcome) && suspect.hunks && note_path(job, bytes, &run);
  struct key_filter filter = {
      .noise = rng_one_in(&task->rng, COMPARE_RECHECK_ONE_IN) ? NULL : &work->noise,
      .noise_seed = task->target->input->id};
  struct divergence seeming = outcomes_diverge(&job->compared, filter);
  suspect.key = seeming.key;
  if (seeming.key ? is_news(work, &suspect) : is_new_path || runs_away_anew(job))
    examine(job, suspect, seeming);
}

static void start_maker(struct comparing *job) {
  struct task *task = job->task;
  const struct compare_work *work = job->work;
  const struct input *input = task->target->input;
  job->maker = (struct mutant_maker){input,
                                     &work->comparer->base->literals,
                                     &task->rng,
                                     work->tokens->items,
                                     work->programs,
                                     work->tokens->count,
                                     work->program_count,
                                     .observers = work->observers};
  if (!work->observers) return;
  const struct vocabulary *vocabulary = work->observers->vocabulary;
  size_t donors = work->mutates ? work->program_count : 0;
  for (size_t i = 0; i < donors; i++)
    if (!sequence_decode(vocabulary->api, work->programs[i], &job->donors[i]))
      sequence_free(&job->donors[i]);
  job->maker.sequences = (struct sequence_mutator){
      vocabulary,           vocabulary_weigh(vocabulary, task->context->sites, NULL, 0),
      &task->rng,           work->tokens->items,
      job->donors,          work->tokens->count,
      .donor_count = donors};
}

void compare_task_run(struct task *task) {
  struct comparing *job = xcalloc(1, sizeof *job);
  struct compare_work *work = job->work = &task->comparison;
  job->task = task;
  start_maker(job);
  while (!work->mutates && work->finished < work->program_count && has_room(job))
    compare(job, work->programs[work->finished++]);
  for (size_t turn = 0; work->mutates && has_room(job); turn++) {
    task->work += WORK_PER_RUN;
    if (mutant_make(&job->maker, work->programs[turn % work->program_count], &job->mutant))
      compare(job, &job->mutant);
  }
  for (size_t i = 0; i < COUNT_OF(job->donors); i++)
    sequence_free(&job->donors[i]);
  free((void *)job->maker.sequences.weights);
  compared_runs_free(&job->compared);
  bytes_free(&job->mutant);
  bytes_free(&job->observed);
  free(job);
}
