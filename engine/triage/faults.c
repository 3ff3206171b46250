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
    if (!known) {
      VEC_PUSH(into, *fault);
    } else if (fault->finding.status < known->finding.status) {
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

void faults_free(faults_t *faults) {
  VEC_EACH (fault, faults)
    finding_free(&fault->finding);
  VEC_FREE(faults);
}
