/* Runs candidates through fork servers, within the limits of a sandbox. Each thread has one
 * executor. What it returns has been copied out of shared memory and checked. */
#pragma once

#include "engine/execute/candidates.h"
#include "engine/execute/fork_servers.h"
#include "engine/execute/run.h"

struct executor;

struct executor *executor_create(const struct sandbox *sandbox);
void executor_destroy(struct executor *executor);

struct fork_servers *executor_servers(struct executor *executor);

/* How to run; all zero is usual. */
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

  /* To log the outcomes of its calls. The table must not change while the executor lives. */
  const struct observable_table *observables;
  bool logs_arguments;
};

struct run executor_run(struct executor *executor, const struct target *target, enum mode mode,
                        const struct bytes *candidate, struct run_options options);

/* Runs the unchanged input, and makes that the target's baseline in this mode. */
struct run executor_calibrate(struct executor *executor, struct target *target, enum mode mode,
                              struct run_options options);

/* A hash of a run's calls, their small arguments and results, and its end. It needs `keep_calls`.
 */
uint64_t executor_hash_behaviour(const struct run *run);

/* How many of its runs have searched for leaks, which takes far longer than the run. */
uint64_t executor_leak_searches(const struct executor *executor);

/* The cost at which a changed run of this target counts as too slow. */
uint64_t executor_cost_limit(const struct target *target, enum mode mode);

/* Sets the coverage map against which later batches tell whether a run is novel. */
void executor_set_seen(struct executor *executor, const uint8_t *seen, size_t count);

/* Runs the candidates as one batch, with tight limits, and fills in their results. Once their cost
 * passes the budget, the rest are dropped from the count. Returns how many needed a fork. */
uint32_t executor_run_all(struct executor *executor, const struct target *target, enum mode mode,
                          struct candidates *candidates, bool in_place, uint64_t budget);
