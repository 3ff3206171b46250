#include "engine/search/differences/lane.h"

#include "engine/execute/whole_runs.h"

#include <sys/param.h>

enum lane_number lane_of(const struct target *target) {
  return target_is_whole_run(target)        ? LANE_TESTS
         : target->input->kind->is_sequence ? LANE_CALLS
                                            : LANE_INPUTS;
}

static void offer(struct parent_sample *sample, struct parent_program parent, struct rng *rng) {
  size_t room = COUNT_OF(sample->programs);
  size_t slot = sample->offered < room ? sample->offered : rng_below(rng, sample->offered + 1);
  if (slot < room) sample->programs[slot] = parent;
  sample->offered++;
}

void lane_add_parent(struct lane *lane, struct parent_program parent, struct rng *rng) {
  offer(&lane->any, parent, rng);
}

void lane_add_reaching(struct lane *lane, struct parent_program parent, uint32_t marker,
                       hunk_set_t hunks, struct rng *rng) {
  lane->reached |= hunks;
  uint64_t *number = table_at(&lane->marker_of, marker);
  if (!*number) {
    VEC_PUSH(&lane->markers, (struct parent_sample){.hunks = hunks});
    *number = lane->markers.count;
  }
  offer(&lane->markers.items[*number - 1], parent, rng);
}

static bool take_waiting(struct waiting *waiting, struct task *task) {
  struct compare_work *work = &task->comparison;
  work->program_count =
      waiting_take(waiting, &task->target, work->programs, COUNT_OF(work->programs));
  return work->program_count;
}

/* Each is the faster of two that are drawn at random. */
static bool take_parents(const struct parent_sample *sample, struct task *task) {
  struct compare_work *work = &task->comparison;
  size_t count = MIN(sample->offered, COUNT_OF(sample->programs));
  for (size_t i = 0; count && i < COUNT_OF(work->programs); i++) {
    const struct parent_program *one = &sample->programs[rng_below(&task->rng, count)],
                                *other = &sample->programs[rng_below(&task->rng, count)];
    if (other->work < one->work) one = other;
    if (!work->program_count) task->target = one->target;
    if (one->target == task->target) work->programs[work->program_count++] = one->bytes;
  }
  return work->mutates = work->program_count;
}

static bool take_reaching(const struct lane *lane, struct task *task, hunk_set_t open) {
  const struct parent_sample *marker = NULL;
  for (int i = 0;
       lane->markers.count && i < COMPARE_MARKER_TRIES && (!marker || !(marker->hunks & open)); i++)
    marker = &lane->markers.items[rng_below(&task->rng, lane->markers.count)];
  return marker && take_parents(marker, task);
}

bool lane_take_answers(struct lane *lane, struct task *task) {
  return take_waiting(&lane->answers, task);
}

/* Programs that wait get half of the work, and not of the turns: a turn of theirs may be one run.
 */
bool lane_take(struct lane *lane, struct task *task, hunk_set_t open) {
  bool has_parents = open && lane->markers.count;
  bool is_far_turn =
      !has_parents || rng_one_in(&task->rng, open & ~lane->reached ? 2 : COMPARE_FAR_ONE_IN);
  if ((!has_parents || 2 * lane->spent_on_mutants >= lane->spent) &&
      (lane_take_answers(lane, task) || take_waiting(&lane->near, task)))
    return true;
  if (!is_far_turn) return take_reaching(lane, task, open);
  return ((!open || rng_one_in(&task->rng, 2)) && take_waiting(&lane->far, task)) ||
         (open && take_parents(&lane->any, task));
}

void lane_free(struct lane *lane) {
  VEC_FREE(&lane->answers.programs);
  VEC_FREE(&lane->near.programs);
  VEC_FREE(&lane->far.programs);
  VEC_FREE(&lane->markers);
  table_free(&lane->marker_of);
  feedback_free(&lane->feedback);
}
