/* A fault is what triage makes of one sanitizer report: a finding in the making, which still knows
 * how to run its candidate again. */
#pragma once

#include "engine/execute/target.h"
#include "model/finding.h"

/* For a fault that has no verdict yet: one of a sequence (calls/pending.h), or a breach
 * (properties/breaches.h). */
struct pending {
  bool is_pending;
  uint8_t doubts;  /* 0 with none, 1 if an earlier step has some, 2 if the last has */
  bool is_refused; /* the run goes on to an assertion or the like */
  bool was_tried;  /* it has had its verdict, and stays only so that no worse one takes its place */
  size_t size;     /* of the sequence */
  uint64_t shape;  /* a hash of the last two functions that it calls */
};

/* Negative if the first is more likely to be a finding. */
int pending_compare(const struct pending *a, const struct pending *b);

struct fault {
  struct target *target;
  enum fault_class fault_class;
  enum doubt doubt;
  bool former_id_suppressed; /* an earlier release gave it another id, and that is suppressed */
  struct finding finding;    /* `after` is the candidate; what only reports need is not filled in */
  struct pending pending;
  const char *unchecked_by; /* for DOUBT_UNCHECKED_NUMBER, the public function; its API owns it */

  /* For CAUSE_FAILURE. */
  struct failure failure;
  uint64_t failure_origin; /* a hash of the line that asks for what fails */
  struct expectations expectations;
  bool is_of_older_block; /* a leak, of a block that the failed call did not allocate */
};

typedef VEC(struct fault) faults_t;

static inline struct target_candidate fault_candidate(const struct fault *fault) {
  return (struct target_candidate){fault->target, &fault->finding.after, fault->failure};
}

/* Lower is surer: confirmed, then unconfirmed, then the test's own doing. */
static inline int fault_rank(const struct fault *fault) {
  return (fault->doubt != DOUBT_NONE) + doubt_is_misuse(fault->doubt);
}

/* Moves all of one list to the end of another. */
void faults_append(faults_t *into, faults_t from);

/* The same, but `into` keeps one fault for each id: the first of the surest, with a test's own
 * input before new calls, and those before failures. Besides, it keeps a few pending ones of
 * different shapes. Returns how many are new there, or surer than before. */
size_t faults_merge(faults_t *into, faults_t from);

/* Moves out those that have no verdict yet, sorted by id and then with the most promising first. */
faults_t faults_take_pending(faults_t *faults, bool only_breaches);

/* By status, confirmed ones first, and then by place. */
void faults_sort(faults_t *faults);

void faults_free(faults_t *faults);
