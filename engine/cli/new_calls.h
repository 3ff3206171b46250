/* Adds programs to the suite that the project does not run itself: the drivers that make new calls,
 * and the fuzz targets that are no tests. What they cover never counts as the suite's. */
#pragma once

#include "engine/cli/run_context.h"
#include "engine/discover/suite.h"
#include "engine/driver/drivers.h"

struct added_programs {
  struct drivers drivers;
  char *coverage_directory; /* gcov's data from starting each once; null if there is none */
  uint32_t first_site;      /* of the coverage variant, that no test of the suite has */
  bool stand_alone;         /* the project has no tests, so they are all that there is */
};

/* Builds the drivers. It only reads the suite, so the tests can be probed meanwhile. */
struct added_programs added_programs_build(const struct run_context *context,
                                           const struct suite *suite);

/* Starts each program once with no new call, and appends the invocations to the suite's. If the
 * suite's error is only that there are no tests, and there is something to explore without them, it
 * becomes a warning. */
void added_programs_start(const struct run_context *context, struct suite *suite,
                          struct added_programs *added);
void added_programs_free(struct added_programs *added);

/* Lists the public functions in the results. Those that only we call are told from the results'
 * coverage and findings, so these come first. */
void results_add_public_functions(struct results *results, const struct added_programs *added,
                                  const struct suite *suite, const struct sites *coverage_sites);
