/* Cuts a case down to what some of its goals need: the fewest calls, and the shortest and plainest
 * data. A call that succeeded goes on succeeding, since a failed one shows little of its work. */
#pragma once

#include "engine/corpus/store.h"
#include "engine/execute/executor.h"
#include "engine/export/goals.h"
#include "engine/export/options.h"
#include "support/shrink.h"

struct simplifier {
  struct executor *executor;
  struct target *target;
  struct failure failure;
  const struct export_options *options;
  bool sanitizes;          /* each variation must be clean under the sanitizers too */
  size_t runs, run_limit;  /* a slow run counts as several */
  struct run run;          /* the last. After runs with mutants, only its results and these hold: */
  struct sequence_log log; /* what its `sequence` points to */
  struct bytes bytes;
  bool has_hits;
};

void simplifier_free(struct simplifier *simplifier);

/* Runs the bytes in the coverage variant. Returns whether they end normally, with the failure if
 * there is one, and reach or kill all these goals. */
bool simplifier_reaches(struct simplifier *simplifier, const struct bytes *bytes,
                        const goals_t *goals);

/* Whether the last bytes that were run reach or kill this goal. */
bool simplifier_passed(struct simplifier *simplifier, const struct test_goal *goal);

/* These replace the data by each variation that holds. */
void simplify_data(struct simplifier *simplifier, struct bytes *data, size_t element,
                   bool (*holds)(void *context, const struct bytes *variation), void *context);
void simplify_number(struct bytes *data, size_t size, bool is_floating,
                     bool (*holds)(void *context, const struct bytes *variation), void *context);

/* For a case whose input is one of a test's. */
struct bytes simplify_input(struct simplifier *simplifier, const struct bytes *bytes,
                            const goals_t *goals);
