/* Blocks and descriptors that are lost on an error path. */
#pragma once

#include "engine/triage/failures/trial.h"

/* For one of the run's reports of a leak, which the failure has caused. */
void failure_add_leak(const struct failure_trial *trial, const struct failing_run *run,
                      const struct sanitizer_report *report, faults_t *faults);

void failure_add_open_descriptor(const struct failure_trial *trial, const struct failing_run *run,
                                 faults_t *faults);
