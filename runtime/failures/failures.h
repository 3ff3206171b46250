/* Carries out a run's plan for a failure; see protocol/failures.h. Only the thread that begins the
 * run has failures, since the order of the others' calls is chance. */
#pragma once

#include "runtime/base/export.h"
#include "runtime/failures/objects.h"

extern EXPORTED THREAD_LOCAL uint64_t __symsan_context;

/* Whether to tell this module of the test's calls: before a run, and in one that has a plan. */
extern bool failures_follow_calls __attribute__((visibility("hidden")));

void failures_begin_run(struct failure_log *log);

/* True if the run is to end here, before the call. */
bool failures_begin_call(const struct followed_call *call);

/* `frame` is where the call was made. */
void failures_end_call(bool has_returned, uint64_t result, uintptr_t frame);

/* For a run that has ended normally. */
void failures_end_run(void);

/* False if the failed call has plainly lost no block, which spares the slow search for leaks. */
bool failures_may_leak(void);

/* Whether the plan's failure has happened in this run. */
bool failures_have_happened(void);
