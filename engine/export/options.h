/* What the export needs in order to run cases, and to build and try the tests that it writes. */
#pragma once

#include "engine/triage/options.h"

struct export_options {
  const char *root, *build, *scratch; /* the source, build and scratch directories */
  const struct executors *executors;
  const struct triage_options *triage;
  struct symbolizer *symbolizer;
  struct site_tables sites;
  const struct observable_table *observables; /* null if mutants are not to be tried */
  bool snapshots;                             /* candidates may be run in place */
};

/* BATCH_IN_PLACE, if the target's runs can be made so. */
static inline uint32_t batch_flags_for(const struct export_options *options,
                                       const struct target *target) {
  return options->snapshots && !target->from_start ? BATCH_IN_PLACE : 0;
}
