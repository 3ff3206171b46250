/* All that an export is made from. */
#pragma once

#include "engine/corpus/matching.h"
#include "engine/driver/drivers.h"
#include "engine/export/directory.h"
#include "engine/export/options.h"
#include "model/results.h"

struct export_request {
  struct export_options options;
  struct export_directory *directory;
  const matched_cases_t *cases;      /* with calibrated targets */
  size_t committed_count;            /* so many of the first cases are the directory's own */
  const matched_cases_t *sample;     /* of the corpus. They serve only to kill mutants */
  const struct bytes *suite_covered; /* for each site of the coverage variant */
  const invocations_t *tests;
  const struct inventory *inventory; /* for their whole runs */
  const struct drivers *drivers;
  const struct comparison_result *comparison; /* of the last run, for its differences */
  const struct changes *changes;              /* for --changed-only; otherwise null */
  size_t max_tests;                           /* new ones; 0 for no limit */
};
