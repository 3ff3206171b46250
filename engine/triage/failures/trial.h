/* A trial is one program, run under the sanitizers with one failure after another. Each such run is
 * measured against the program's run with none. */
#pragma once

#include "engine/api/sequence.h"
#include "engine/triage/subject.h"

/* A run under the sanitizers, with all that it left copied. */
struct failing_run {
  struct subject subject;
  struct failure_summary summary;
  struct sequence_log steps;
  code_addresses_t stack, opening_stack; /* as in struct failure_log */
};

struct failure_trial {
  struct failing_run sound; /* in which nothing fails */
  struct failure_guide guide;
  sequence_t sequence; /* of a driver's input */
  /* The program may have faults of its own, and then a failure's cannot be told from them. */
  bool is_usable;
  uint64_t runs; /* so far */
};

/* It points to the bytes. */
struct failure_trial *failure_trial_start(const struct triage_options *options,
                                          struct target *target, const struct bytes *bytes);
void failure_trial_free(struct failure_trial *trial);

/* Runs other bytes, or with null the trial's own. */
struct failing_run failure_trial_run(struct failure_trial *trial, const struct bytes *bytes,
                                     struct run_options options);
void failing_run_free(struct failing_run *run);

/* Whether the failed call gave another result than it does when nothing fails, or did not return.
 */
bool failure_is_reported(const struct failure_trial *trial, const struct failing_run *run);

/* A finding of that kind and place, with the failure's own stack and description. */
struct fault failure_fault(const struct failure_trial *trial, const struct failing_run *run,
                           struct fault fault, enum expectation expectation);
