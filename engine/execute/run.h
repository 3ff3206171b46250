/* What one run of one candidate left, copied out of shared memory. The pointers hold until the
 * executor's next run. */
#pragma once

#include "protocol/fork_server.h"
#include "support/bytes.h"

struct run {
  struct run_result result;
  const struct hit *hits;       /* the entries and directions that it passed */
  const struct hit *boundaries; /* in MODE_COVERAGE: those that it met */
  const struct hit *mutants;    /* likewise */
  uint32_t hit_count, boundary_count, mutant_count;
  const struct trace *trace; /* in MODE_TRACED; still in shared memory, so see trace_copy.h */

  /* The recording of its calls. Read it through lift.h. */
  struct call_summary calls;
  const struct call_event *events; /* with `keep_calls` */
  uint32_t event_count;
  const struct bytes *call_trace;      /* with BATCH_TRACE_CALLS; otherwise null */
  const struct sequence_log *sequence; /* for a driver's input; otherwise null */
  const struct failure_log *failures;  /* if the options ask for any of that; otherwise null */
  const struct bytes *outcomes;        /* with `observables`; see protocol/outcomes.h */
  bool has_all_outcomes, has_noticed_outcome;
  const struct property_log *properties; /* if it was examined; still in shared memory */
  struct leak_watch leak_watch;
  const char *sanitizer_output, *errors; /* in MODE_SANITIZER; otherwise "" */
};

/* The sites with a switch that it met: the mutants, and then the boundaries. */
static inline uint32_t run_switch_at(const struct run *run, uint32_t index) {
  return index < run->mutant_count ? run->mutants[index].site
                                   : run->boundaries[index - run->mutant_count].site;
}
