/* Triage runs a candidate under the sanitizers and turns their reports into faults. A fault in test
 * code is dropped. One in the code under test is confirmed, unless a rule in rules.c has a doubt.
 */
#pragma once

#include "engine/triage/faults.h"
#include "engine/triage/options.h"

/* The faults that a candidate shows, one for each place. Those of a sequence are pending. */
faults_t triage_candidate(const struct triage_options *options, struct target *target,
                          const struct bytes *candidate, bool find_leaks);

/* For a candidate that was too slow or too big: runs it with far wider limits, and gives a fault if
 * it passes those too. This takes seconds. */
faults_t triage_hang(const struct triage_options *options, struct target *target,
                     const struct bytes *candidate);

/* Whether such a candidate spends its time where one of the `known` faults is a confirmed hang.
 * That takes far less time to tell. */
bool triage_is_known_hang(const struct triage_options *options, struct target *target,
                          const struct bytes *candidate, const faults_t *known);

struct triage_request {
  struct target_candidate candidate; /* triage_each passes over one with no target */
  enum fault_class expected;         /* what it showed in an earlier run, if anything */
  bool find_leaks;
};

typedef VEC(struct triage_request) triage_requests_t;

/* Uses whichever of the first two suits the request, or failures/examine.h. */
faults_t triage_one(const struct triage_options *options, struct triage_request request);

/* The same for many, in parallel. Returns an array with the faults of each. None is started after
 * the deadline, which is a value of clock_seconds or INFINITY. */
faults_t *triage_each(const struct triage_options *options, const triage_requests_t *requests,
                      double deadline);
