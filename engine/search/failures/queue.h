/* The programs that wait for a TASK_FAIL, and what such tasks have found. First come the tests' own
 * inputs and whole runs, then each entry that adds coverage. */
#pragma once

#include "engine/search/request.h"
#include "engine/search/task.h"

struct failure_queue;

/* Null if failures are turned off. The other functions take that too. */
struct failure_queue *failure_queue_create(const struct search_request *request,
                                           const struct corpus *corpus);

/* For a target that the corpus has gained since. */
void failure_queue_add_target(struct failure_queue *queue, struct target *target);

/* Makes the task a TASK_FAIL, unless none is waiting or they have had their share. `progress` is
 * the part of the search's budget that is used. */
bool failure_queue_plan(struct failure_queue *queue, struct task *task, double progress);

/* Takes the task's results. `work` is what it cost. */
void failure_queue_merge(struct failure_queue *queue, struct task *task, double work,
                         double seconds);

/* Adds the finds, the faults that the library's policy makes bugs, and the figures. */
void failure_queue_finish(struct failure_queue *queue, struct search_result *result);
