/* Runs candidates. Each thread has one executor. What it returns has been copied out of shared
 * memory and checked. */
#pragma once

#include "engine/execute/candidates.h"
#include "engine/execute/servers.h"

struct executor;

struct executor *executor_create(const struct workspace *workspace);
void executor_destroy(struct executor *executor);

struct servers *executor_servers(struct executor *executor);

/* How to run; all zero is usual. */
struct run_options {
  uint32_t flags;        /* enum batch_flag */
  bool watch;            /* go on after the test has gone wrong */
  bool keep_events;      /* of the calls */
  uint32_t last_moment;  /* as in struct call_rules */
  uint64_t cost_limit;   /* in place of the input's own, and with time to match */
  uint32_t cpu_limit_ms; /* in place of the setting */
  bool brisk;          /* it ended in the plain mode, so give it little more time than that does */
  bool aim_faults;     /* of a traced run */
  uint32_t node_limit; /* the same */
};

/* A run of one candidate. The pointers hold until the executor's next run. */
struct run {
  struct run_result result;
  const struct hit *hits; /* of known sites */
  uint32_t hit_count;
  struct call_summary calls;
  const struct call_event *events;  /* if they were kept; at most CALLS_MAX_EVENTS */
  const char *report, *errors;      /* checked: from the sanitizers, and on standard error */
  const struct trace *trace;        /* traced: still in shared memory; see trace_copy.h */
  const struct call_trace *details; /* with BATCH_TRACE_CALLS: the same, and not checked */
};

struct run executor_run(struct executor *executor, const struct input *input, enum mode mode,
                        const struct bytes *candidate, struct run_options options);

/* Runs the unchanged input, and makes that the input's baseline in this mode. */
struct run executor_calibrate(struct executor *executor, struct input *input, enum mode mode,
                              struct run_options options);

/* How many of its runs have searched for leaks, which takes far longer than the run. */
uint64_t executor_leak_searches(const struct executor *executor);

/* The cost at which a changed run of this input counts as too slow. */
uint64_t executor_cost_limit(const struct input *input, enum mode mode);

/* Sets what the runs of later batches are novel against. They add to it. */
void executor_set_seen(struct executor *executor, const uint8_t *seen, size_t count);

/* Runs them, briskly, and fills in their results, until their cost passes the budget; the
 * rest are dropped from the count. Returns how many needed a fork. */
uint32_t executor_run_all(struct executor *executor, const struct input *input, enum mode mode,
                          struct candidates *candidates, bool in_place, uint64_t budget);
