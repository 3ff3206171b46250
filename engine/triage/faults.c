#include "engine/triage/faults.h"

#include <string.h>

void faults_append(faults_t *into, faults_t from) {
  VEC_EACH (fault, &from)
    VEC_PUSH(into, *fault);
  VEC_FREE(&from);
}

size_t faults_merge(faults_t *into, faults_t from) {
  size_t news = 0;
  VEC_EACH (fault, &from) {
    struct fault *known = NULL;
    VEC_EACH (other, into)
      if (strcmp(other->finding.id, fault->finding.id) == 0) known = other;
    if (known)
      known->former_id_suppressed = fault->former_id_suppressed |= known->former_id_suppressed;
    if (!known) {
      VEC_PUSH(into, *fault);
    } else if (fault_rank(fault) < fault_rank(known)) {
      finding_free(&known->finding);
      *known = *fault;
    } else {
      finding_free(&fault->finding);
      continue;
    }
    news++;
  }
  VEC_FREE(&from);
  return news;
}

static int by_status_and_place(const void *a, const void *b) {
  const struct finding *x = &((const struct fault *)a)->finding,
                       *y = &((const struct fault *)b)->finding;
  if (x->status != y->status) return (int)x->status - (int)y->status;
  int order = strcmp(x->place.file, y->place.file);
  if (order == 0 && x->place.line != y->place.line) return x->place.line < y->place.line ? -1 : 1;
  return order ? order : strcmp(x->id, y->id);
}

void faults_sort(faults_t *faults) { VEC_SORT(faults, by_status_and_place); }

void faults_free(faults_t *faults) {
  VEC_EACH (fault, faults)
    finding_free(&fault->finding);
  VEC_FREE(faults);
}
