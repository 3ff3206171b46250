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
