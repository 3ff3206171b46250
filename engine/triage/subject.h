/* A subject is a candidate under triage, with its last run under the sanitizers. This module turns
 * one of that run's reports into a fault: it gathers the evidence, and asks rules.h. */
#pragma once

#include "engine/execute/lift.h"
#include "engine/triage/faults.h"
#include "engine/triage/rules.h"
#include "engine/triage/stack.h"

struct subject {
  const struct triage_options *options;
  struct target *target;
  const struct bytes *candidate;
  struct failure failure;            /* that each of its runs has */
  const struct failure_guide *guide; /* for those runs; or null */
  struct run_result result;
  struct lifted_run run;
};

/* Runs the candidate under the sanitizers, and leaves the subject as it is. */
struct run subject_try(const struct subject *subject, struct run_options options);

/* The same, and makes that the subject's run. */
void subject_run(struct subject *subject, struct run_options options);

/* A fault that no report describes further, such as a hang. It takes the finding. */
struct fault subject_fault(const struct subject *subject, enum fault_class fault_class,
                           struct finding finding);

/* False if the unchanged input has leaks of its own, or the setting `ignore` turns them off. */
bool subject_can_find_leaks(const struct subject *subject);

/* Whether the setting `ignore` turns the report's own kind off. */
bool subject_ignores(const struct subject *subject, const struct sanitizer_report *report);

/* Adds the fault of a report that is not a leak's, if it is in the code under test. */
void subject_add_report(const struct subject *subject, const struct sanitizer_report *report,
                        faults_t *faults);
