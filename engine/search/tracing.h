/* Traces a candidate for a task that solves. */
#pragma once

#include "engine/search/answers.h"
#include "engine/search/task.h"

/* Loads the trace, which has no branches if the run was ended from outside. The task's plan gives
 * the limits, and the task is charged. */
struct run tracing_run(struct task *task, struct traced_candidate *traced, struct trace_copy *copy);
