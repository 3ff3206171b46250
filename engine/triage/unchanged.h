/* Finds the faults that a test has under the sanitizers before anything is changed. The test's own
 * process is run to its end, so constructors, destructors and children count too. */
#pragma once

#include "engine/triage/faults.h"
#include "engine/triage/options.h"

/* `target` is a whole run. Unless it is null, `warnings` receives what cannot be a finding: a fault
 * in the test's own code, or that the test could not be run to its end. */
faults_t triage_unchanged(const struct triage_options *options, struct target *target,
                          bool find_leaks, strings_t *warnings);
