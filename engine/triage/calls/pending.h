/* Triage of a sequence during the search, which takes one run. Most faults of new calls are our own
 * misuse, and only the shortest sequence shows which. So these faults are *pending*: faults_merge
 * keeps the few most promising for each id, and verdict.h decides at the end. */
#pragma once

#include "engine/triage/subject.h"
#include "support/tuning.h"

/* Unless it is null, `is_clean` receives whether the run ended normally with no report but leaks.
 */
faults_t pending_faults(const struct triage_options *options, struct target *target,
                        const struct bytes *candidate, bool find_leaks, bool *is_clean);

/* Runs the subject's sequence under the sanitizers, as the subject's run, and copies the log. */
void pending_run(struct subject *subject, bool find_leaks, uint32_t cpu_limit_ms,
                 struct sequence_log *log);

/* Adds the fault of one report of that run, if it is in the code under test. A leak is not placed
 * yet, so its id comes from the stack of its allocation. */
void pending_add_report(const struct subject *subject, const struct sanitizer_report *report,
                        faults_t *faults);
