/* Finds a short read that is taken for a full one. No sanitizer sees that, so three runs are
 * compared. If only the count is short and the bytes are all there, such a library does just what
 * it does when nothing fails. If the bytes are missing too, it or its test does something else. */
#pragma once

#include "engine/triage/failures/trial.h"

void failure_add_short_read(const struct failure_trial *trial, const struct failing_run *run,
                            faults_t *faults);
