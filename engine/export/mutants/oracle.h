/* Tells whether a case kills a mutant: whether, with that switched on, some call has another
 * outcome, or more memory is left allocated. It runs the case itself, so it is quick, but only
 * predicts what a test of the case will do. An oracle belongs to the thread that opens it. */
#pragma once

#include "engine/compare/outcomes.h"
#include "engine/export/goals.h"
#include "engine/export/options.h"

struct oracle {
  const struct export_options *options;
  struct target *target;
  struct bytes program; /* the case, and for a sequence its checks */
  struct run_options run_options;
  struct compared_runs runs; /* without a mutant, and with one */
  uint32_t live_blocks;
  uint64_t work;
};

enum verdict {
  VERDICT_SURVIVES,
  VERDICT_HANGS, /* so no test can be said to fail, and any would show it */
  VERDICT_LEAKS,
  VERDICT_DIFFERS,
  VERDICT_SHOWS, /* in what the program prints, or in how it ends */
};

static inline enum aim verdict_aim(enum verdict verdict) {
  return verdict == VERDICT_LEAKS ? AIM_KILL_BY_LEAK : AIM_KILL;
}

/* Runs the case with no mutant; with 0 for `max_calls`, as far as the target's runs go. Null if it
 * does not end normally. */
struct oracle *oracle_open(const struct export_options *options, struct target_candidate candidate,
                           uint32_t max_calls);
void oracle_close(struct oracle *oracle);

/* Whether the case has the same outcomes once more. */
bool oracle_repeats(struct oracle *oracle);

enum verdict oracle_judge(struct oracle *oracle, uint32_t site);

/* Whether the verdict on a goal's mutant is one that its test is meant to show. */
bool oracle_confirms(struct oracle *oracle, struct test_goal goal);

/* Those of the goals that are not to kill a mutant, or that the case does kill. */
goals_t oracle_filter(const struct export_options *options, struct target_candidate candidate,
                      uint32_t max_calls, const goals_t *goals);
