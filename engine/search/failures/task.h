/* TASK_FAIL: lists the places at which some programs of one target can fail, and fails them one at
 * a time. These runs are of the coverage variant, which is quick. Those that take an error path for
 * the first time go on to the sanitizers. */
#pragma once

#include "engine/search/task.h"

void failure_task_run(struct task *task);
