/* What triage needs in order to run a candidate under the sanitizers and to read the reports. */
#pragma once

#include "engine/debuginfo/symbolizer.h"
#include "engine/execute/executors.h"

struct triage_options {
  const struct executors *executors;
  struct symbolizer *symbolizer;
  struct site_tables sites;  /* they give each function's role */
  const char *root;          /* of the project; a finding's id has its path from here */
  const strings_t *ignore;   /* patterns for the kinds of finding that are turned off */
  const strings_t *suppress; /* the ids of known findings */
  bool properties;           /* whether to look into breaches; see properties/breaches.h */
  double verdicts_spent_s;   /* of all threads' time, on the pending faults that are at hand */
};
