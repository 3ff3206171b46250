/* What an executor is asked of one run, besides its candidate. */
#pragma once

#include "model/failure.h"
#include "protocol/fork_server.h"

/* All zero is usual. */
struct run_options {
  uint32_t flags;        /* enum batch_flag */
  bool go_on;            /* after the test has gone wrong, where a run usually ends */
  bool keep_calls;       /* record each call, for lift_run */
  uint32_t max_calls;    /* in place of the target's own limit */
  uint32_t last_moment;  /* as in struct call_rules */
  uint64_t cost_limit;   /* in place of the target's own, and with time to match */
  uint32_t cpu_limit_ms; /* in place of the sandbox's */
  bool tight;            /* allow little more time than the baseline took, as MODE_PLAIN does */
  bool aim_faults;       /* in MODE_TRACED: also record the conditions for faults */
  uint32_t node_limit;   /* in MODE_TRACED: on the size of the trace */
  uint32_t site_limit;   /* likewise, on what one site adds to it */
  struct trace_window window;   /* likewise, on the bytes that it follows */
  struct leak_watch leak_watch; /* in MODE_SANITIZER */
  struct {
    bool examines;
    uint32_t wanted, occurrence;
  } examined; /* likewise; see struct property_log */

  /* Not in the instrumented variant. See struct failure_plan; a sequence always goes on. */
  struct failure failure;
  bool lists_failures, delivers;
  uint32_t later_calls, skipped_call;
  const struct failure_guide *guide; /* or null */

  uint32_t mutant; /* in MODE_COVERAGE: the site whose switch is to be on, plus 1 */

  /* To log the outcomes of its calls. The table must not change while the executor lives. */
  const struct observable_table *observables;
  bool logs_arguments;
  const struct bytes *expected_outcomes; /* an earlier run's; see struct outcome_plan */
};
