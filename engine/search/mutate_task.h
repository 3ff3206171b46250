/* Fuzzing: runs random mutations of some entries. */
#pragma once

#include "engine/search/task.h"

void mutate_task_run(struct task *task);
