/* What a search is given, and what it returns. */
#pragma once

#include "engine/compare/comparer.h"
#include "engine/discover/preparation.h"
#include "engine/search/options.h"
#include "engine/search/sequences/vocabulary.h"
#include "engine/search/slow_candidates.h"
#include "engine/triage/faults.h"
#include "engine/triage/options.h"

struct search_request {
  struct search_options options;
  const struct executors *executors;
  const struct triage_options *triage;
  struct site_tables sites;
  const char *root; /* paths in the result are shown from it */
  const struct inventory *inventory;
  /* It adds to the inventory and makes targets ready. Null if all are, as with --runs. */
  struct preparation *preparation;
  const struct bytes *suite_covered; /* for each site of the coverage variant */
  const target_candidates_t *seeds;  /* to start from, besides the unchanged inputs */
  const sample_files_t *samples;     /* first values for the arguments of new calls */
  const recorded_apis_t *recorded;   /* the calls of the tests, for new calls to start from */
  const struct comparer *comparer;   /* null unless there is a base revision to compare with */
};

/* A candidate that added coverage. */
struct search_find {
  struct target *target;
  struct bytes bytes;
  bool unsanitized; /* there was no budget left to run it under the sanitizers */
  struct failure failure;
};

/* What was spent on one target. */
struct target_stats {
  const struct target *target;
  uint64_t runs;
  double seconds;
};

struct search_result {
  VEC(struct search_find) finds; /* in the order that they were found */
  faults_t faults;
  slow_candidates_t slow_candidates;
  double verdict_seconds; /* that pending faults have had already */
  VEC(struct target_stats) targets;
  struct stats stats;
  struct failure_stats failures;
  suspects_t suspects;
  uint64_t compared_runs;
  hunk_set_t compared_hunks; /* that those reached */
  samples_t samples;
  blockers_t losses, hard_branches;
  strings_t warnings;
};
