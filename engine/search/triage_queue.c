#include "engine/search/triage_queue.h"

#include "engine/triage/calls/verdict.h"
#include "support/deadline.h"
#include "support/process.h"

#include <math.h>

struct triage_queue triage_queue_create(const struct search_request *request) {
  const struct search_options *options = &request->options;
  double whole = options->runs ? 0 : options->time_s * (double)request->executors->count;
  return (struct triage_queue){.seconds_left = whole / TRIAGE_SHARE};
}

static bool plan_hang(const slow_candidates_t *kept, struct task *task) {
  VEC_EACH (slow, kept) {
    if (slow->was_triaged) continue;
    slow->was_triaged = true;
    task->target = slow->target;
    task->triaged = (struct fault){.finding.after = bytes_copy(slow->bytes.data, slow->bytes.size)};
    return true;
  }
  return false;
}

/* Early on, a pending fault is often replaced by a plainer one, and the seconds that a hang takes
 * would find the most coverage. */
bool triage_queue_plan(struct triage_queue *queue, struct search_result *result, struct task *task,
                       double progress) {
  double room_s = fmin(queue->seconds_left, task->deadline - clock_seconds());
  if (queue->is_busy || room_s < TRIAGE_VERDICT_SECONDS || progress < TRIAGE_VERDICTS_FROM)
    return false;
  queue->is_busy = verdict_take_next(&result->faults, &task->triaged) ||
                   (room_s >= TRIAGE_HANG_SECONDS && plan_hang(&result->slow_candidates, task));
  if (queue->is_busy) task->kind = TASK_TRIAGE;
  return queue->is_busy;
}

void triage_task_run(struct task *task) {
  const struct triage_options *options = task->context->triage;
  struct fault *fault = &task->triaged;
  /* It is not tried again, so it may outlast the search. */
  double own = deadline_set(options->executors->sandbox->limits.deadline);
  task->faults = fault->pending.is_pending
                     ? verdict_reach_one(options, fault, clock_seconds() + VERDICT_SECONDS)
                     : triage_hang(options, task->target, &fault->finding.after);
  bytes_free(&fault->finding.after);
  deadline_set(own);
}

void triage_queue_merge(struct triage_queue *queue, struct search_result *result, struct task *task,
                        double seconds) {
  queue->is_busy = false;
  queue->seconds_left -= seconds;
  if (task->triaged.pending.is_pending) result->verdict_seconds += seconds;
  verdict_merge(&result->faults, task->triaged.finding.id, task->faults);
}
