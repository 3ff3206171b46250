#include "engine/search/scheduler.h"

#include <math.h>

/* How far a new arm's clock advances in its first turn. */
#define FIRST_TURN (TASK_WORK * sqrt(TASK_WORK / REWARD_FLOOR))

/* With more targets than there is time for, the order of their first turns matters. One whose
 * unchanged input adds no coverage starts late, and later the more of those its family has. So does
 * one that is far from what --diff found changed. A number has few values that matter, so it starts
 * as if it had already had some turns with no reward. */
static struct queue_arms start_arms(const struct queue *queue, bool steered) {
  if (queue->target->input->kind->is_sequence) return (struct queue_arms){0};
  bool is_number = queue->target->input->kind->is_number;
  double weight = proximity_weight(queue->proximity);
  double clock = FIRST_TURN * ((double)queue->rank / RANKS_PER_TURN + is_number);
  if (steered) clock = (clock + FIRST_TURN) / weight;
  double work = is_number ? REWARD_MEMORY_WORK : 0;
  return (struct queue_arms){
      {[TASK_SOLVE] = {clock, 0, work},
       [TASK_MUTATE] = {(is_number ? 16 : 1) * clock + FIRST_TURN / 8 / weight, 0, 8 * work}}};
}

struct scheduler scheduler_create(const struct search_options *options, struct corpus *corpus,
                                  const struct hard_branches *hard_branches,
                                  const struct sites *sites) {
  struct scheduler scheduler = {corpus,
                                hard_branches,
                                sites,
                                .queues =
                                    xcalloc(corpus->queues.capacity, sizeof *scheduler.queues),
                                .solves = options->solver,
                                .mutates = options->mutation,
                                .is_steered = options->changes->files.count};
  VEC_EACH (queue, &corpus->queues)
    scheduler_add(&scheduler, queue);
  return scheduler;
}

void scheduler_add(struct scheduler *scheduler, const struct queue *queue) {
  struct queue_arms *added = &scheduler->queues[queue - scheduler->corpus->queues.items];
  *added = start_arms(queue, scheduler->is_steered);
  for (size_t i = 0; i < COUNT_OF(added->arms); i++)
    added->arms[i].clock += scheduler->clock;
}

void scheduler_free(struct scheduler *scheduler) { free(scheduler->queues); }

/* How fast the clock of a turn's arm runs. */
static double pace_of(const struct scheduler *scheduler, const struct turn *turn) {
  double pace = sqrt((turn->arm->work + TASK_WORK) / (turn->arm->reward + REWARD_FLOOR));
  /* New calls can reach the whole library, so their one target weighs as much as all the others. */
  if (turn->kind != TASK_DEEP_SOLVE && turn->queue->target->input->kind->is_sequence)
    pace /= fmax(1, (double)scheduler->corpus->queues.count - 1);
  return turn->kind == TASK_DEEP_SOLVE ? pace : pace / proximity_weight(turn->queue->proximity);
}

bool scheduler_next(struct scheduler *scheduler, struct turn *turn) {
  struct corpus *corpus = scheduler->corpus;
  *turn = (struct turn){0};
  for (size_t i = 0; i < corpus->queues.count; i++)
    for (int kind = !scheduler->solves; kind <= scheduler->mutates; kind++) {
      struct arm *arm = &scheduler->queues[i].arms[kind];
      if (!turn->arm || arm->clock < turn->arm->clock)
        *turn = (struct turn){.kind = kind, .queue = &corpus->queues.items[i], .arm = arm};
    }
  if (!turn->arm) return false;
  struct hard_branch *hard_branch =
      scheduler->deep_solving.clock < turn->arm->clock
          ? hard_branches_next(scheduler->hard_branches, corpus, scheduler->sites)
          : NULL;
  if (hard_branch)
    *turn = (struct turn){TASK_DEEP_SOLVE, corpus_queue_of(corpus, hard_branch->entry->target),
                          hard_branch, &scheduler->deep_solving, 0};
  /* An arm that had nothing to do must not catch up by taking many turns in a row. */
  scheduler->clock = turn->arm->clock = fmax(turn->arm->clock, scheduler->clock);
  turn->advance = TASK_WORK * pace_of(scheduler, turn);
  turn->arm->clock += turn->advance;
  return true;
}

void scheduler_settle(struct scheduler *scheduler, const struct turn *turn, double work,
                      double reward) {
  struct arm *arm = turn->arm;
  if (arm) {
    double kept = exp(-work / REWARD_MEMORY_WORK);
    arm->reward = arm->reward * kept + reward;
    arm->work = arm->work * kept + work;
    arm->clock += work * pace_of(scheduler, turn) - turn->advance;
  }
  /* An entry with new coverage is traced soon, however much work the last trace took. */
  struct arm *solving =
      &scheduler->queues[turn->queue - scheduler->corpus->queues.items].arms[TASK_SOLVE];
  if (turn->queue->promising)
    solving->clock = fmin(solving->clock, scheduler->clock + FIRST_TURN / 4);
}
