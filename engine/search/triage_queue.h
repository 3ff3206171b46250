/* A verdict on a pending fault of new calls, or on a slow candidate, takes seconds. A search that
 * is long enough gives them a share of its time, one TASK_TRIAGE at once, so that its findings show
 * early and few are left for afterwards. With --runs it leaves them all. */
#pragma once

#include "engine/search/request.h"
#include "engine/search/task.h"

/* All zero is one that has no share. */
struct triage_queue {
  double seconds_left; /* of its share */
  bool is_busy;
};

struct triage_queue triage_queue_create(const struct search_request *request);

/* Makes the task a TASK_TRIAGE, if the result has something for one that can be done by the task's
 * deadline. `progress` is the part of the search's budget that is used. */
bool triage_queue_plan(struct triage_queue *queue, struct search_result *result, struct task *task,
                       double progress);

void triage_task_run(struct task *task);

void triage_queue_merge(struct triage_queue *queue, struct search_result *result, struct task *task,
                        double seconds);
