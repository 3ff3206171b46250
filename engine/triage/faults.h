/* A fault is what triage makes of one sanitizer report: a finding in the making, which still knows
 * how to run its candidate again. */
#pragma once

#include "engine/execute/target.h"
#include "model/finding.h"

struct fault {
  struct target *target;
  enum fault_class fault_class;
  enum doubt doubt;
  bool former_id_suppressed; /* an earlier release gave it another id, and that is suppressed */
  struct finding finding;    /* `after` is the candidate; what only reports need is not filled in */
};

typedef VEC(struct fault) faults_t;

/* Lower is surer: confirmed, then unconfirmed, then the test's own doing. */
static inline int fault_rank(const struct fault *fault) {
  return (fault->doubt != DOUBT_NONE) + doubt_is_misuse(fault->doubt);
}

/* Moves all of one list to the end of another. */
void faults_append(faults_t *into, faults_t from);

/* The same, but `into` keeps one fault for each id: the first of the surest. Returns how many
 * are new there, or surer than before. */
size_t faults_merge(faults_t *into, faults_t from);

/* By status, confirmed ones first, and then by place. */
void faults_sort(faults_t *faults);

void faults_free(faults_t *faults);
