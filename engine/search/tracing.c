#include "engine/search/tracing.h"

struct run tracing_run(struct task *task, struct traced_candidate *traced,
                       struct trace_copy *copy) {
  struct run_options options = {.flags = task->traces_in_place ? BATCH_IN_PLACE : 0,
                                .aim_faults = true,
                                .window = task->window,
                                .site_limit = task->limits_sites ? SOLVE_FIRST_SITE_NODES : 0,
                                .node_limit = task->limits_sites
                                                  ? SOLVE_FIRST_NODES
                                                  : 4 * SOLVE_FIRST_NODES << task->effort / 2};
  options.cost_limit =
      2 * task->parents[0].entry->cost + executor_cost_limit(task->target, MODE_PLAIN);
  struct run run =
      executor_run(task_executor(task), task->target, MODE_TRACED, &traced->bytes, options);
  answers_load_trace(traced, run.trace, copy);
  task->work +=
      WORK_PER_TRACE + run.result.cost * WORK_PER_TRACED_BRANCH + copy->exprs.count * WORK_PER_NODE;
  /* How far a killed run got depends on the clock, so its trace would make the search unrepeatable.
   */
  if (run.result.outcome > OUTCOME_FAULT) copy->branches.count = copy->losses.count = 0;
  task->stats.runs++;
  task->stats.traces++;
  task->stats.full_traces += copy->header.full != 0;
  task->stats.self_checked += copy->header.checked;
  return run;
}
