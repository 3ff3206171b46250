/* Turns what follows a failure into faults, by the rules in docs/failures.md. Each fault says what
 * the library's policy must be for it to count; that is known only at the end of a search. */
#pragma once

#include "engine/triage/failures/trial.h"

/* Unless it is null, `is_clean` receives whether the failure happened, and the run then ended
 * normally with no report but leaks. */
faults_t failure_examine(struct failure_trial *trial, struct failure failure, bool *is_clean);

/* The same, with a trial of its own. */
faults_t failure_triage(const struct triage_options *options, struct target_candidate candidate);

/* Drops the faults that the policy does not make bugs. Of the unconfirmed ones, keeps only one for
 * each failing line, and none if a confirmed one comes from there. */
void failure_faults_select(faults_t *faults, const struct policy *policy);
