/* Concolic execution: traces an entry, asks the solver for inputs that take other directions, and
 * runs its answers. It does both TASK_SOLVE and TASK_DEEP_SOLVE. */
#pragma once

#include "engine/search/task.h"

void solve_task_run(struct task *task);
