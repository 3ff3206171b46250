/* Runs stored cases under the sanitizers, each on its own input, for `run` and `replay`. */
#pragma once

#include "engine/cli/run_context.h"
#include "engine/corpus/matching.h"
#include "engine/triage/faults.h"

struct replayed_case {
  const struct matched_case *matched;
  faults_t faults;
  bool shows_its_finding; /* it is a finding's case, and one of the faults is that finding */
  char *why_not_run;      /* null unless its lack of faults proves nothing */
};

typedef VEC(struct replayed_case) replayed_cases_t;

/* A finding's case that shows nothing is also tried wherever else its input is used, and with
 * `try_guesses` on the successor of an input that has gone. The result points into `matches`. */
replayed_cases_t replay_cases(const struct run_context *context, const struct inventory *inventory,
                              const matched_cases_t *matches, bool try_guesses);

void replayed_cases_free(replayed_cases_t *replays);

/* Adds a warning for each of the cases that cannot be run. Findings are always named. */
void warn_of_cases_not_run(const replayed_cases_t *findings, const matched_cases_t *others,
                           strings_t *warnings);

/* The same for a run that explores nothing. */
void warn_of_findings_not_run(const cases_t *stored, strings_t *warnings);
