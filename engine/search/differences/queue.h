/* Decides which programs are compared at the two revisions, within a share of the search.
 * They are the tests' own, stored cases, the solver's answers at boundaries and the corpus, those
 * near the change before the others; and by turns with them, mutants of programs that reach it. */
#pragma once

#include "engine/search/request.h"
#include "engine/search/task.h"

struct compare_queue;

/* Null if there is nothing to compare with; the other functions accept that. */
struct compare_queue *compare_queue_create(const struct search_request *request,
                                           const struct task_context *context,
                                           const struct corpus *corpus);

/* False if it is not its turn. `progress` is the part of the search's budget that is used. */
bool compare_queue_plan(struct compare_queue *queue, struct task *task, double progress);
void compare_queue_merge(struct compare_queue *queue, struct task *task, double work);

/* Takes any other task's answers at boundaries, and copies the programs of its faults. */
void compare_queue_take_answers(struct compare_queue *queue, struct task *task);

/* Gives the result its suspects, and frees the queue. */
void compare_queue_finish(struct compare_queue *queue, struct search_result *result);
