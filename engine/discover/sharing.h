/* Whether a CTest suite may be run in parallel. CTest keeps apart the tests that declare a need to
 * be, but many projects have only ever run theirs in turn, and declare nothing. So a parallel run
 * counts only if it shows no sign of that. Otherwise the suite is run again in turn, and a file in
 * the output directory spares later runs the first try. */
#pragma once

#include "engine/discover/process_notes.h"
#include "model/results.h"

/* Whether an earlier run left a reason to run the tests in turn. */
bool sharing_is_known(const char *memo);

/* What speaks against a parallel run. All zero if nothing does. */
struct sharing {
  strings_t failed; /* the tests that failed or hung */
  char *conflict;   /* a sentence on a file that one test wrote while another used it; or null */
};

/* Each process has its test's index. */
struct sharing sharing_find(const test_results_t *tests, const noted_processes_t *processes);

static inline bool sharing_is_suspected(const struct sharing *sharing) {
  return sharing->failed.count || sharing->conflict;
}

/* Takes the results of a run in turn, and what spoke against a parallel one if that was tried.
 * Updates the memo, and returns a warning or null. */
char *sharing_settle(const char *memo, struct sharing *sharing, const test_results_t *tests);

void sharing_free(struct sharing *sharing);
