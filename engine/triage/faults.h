/* A fault is what triage makes of one sanitizer report: a finding in the making, which still knows
 * how to run its candidate again. */
#pragma once

#include "engine/execute/target.h"
#include "model/finding.h"

struct fault {
  struct target *target;
  enum fault_class fault_class;
  enum doubt doubt;
  struct finding finding; /* `after` is the candidate; what only reports need is not filled in */
};

typedef VEC(struct fault) faults_t;

/* Moves all of one list to the end of another. */
void faults_append(faults_t *into, faults_t from);

/* The same, but `into` keeps one fault for each id: the first that is confirmed, or else the first.
 * Returns how many are new there, or newly confirmed. */
size_t faults_merge(faults_t *into, faults_t from);

void faults_free(faults_t *faults);
