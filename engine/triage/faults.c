#include "engine/triage/faults.h"
#include "support/tuning.h"

#include <string.h>

void faults_append(faults_t *into, faults_t from) {
  VEC_EACH (fault, &from)
    VEC_PUSH(into, *fault);
  VEC_FREE(&from);
}

int pending_compare(const struct pending *a, const struct pending *b) {
  if (a->doubts != b->doubts) return a->doubts - b->doubts;
  if (a->is_refused != b->is_refused) return a->is_refused - b->is_refused;
  if (a->size != b->size) return a->size < b->size ? -1 : 1;
  return (a->shape > b->shape) - (a->shape < b->shape);
}

static int by_id_and_promise(const void *a, const void *b) {
  const struct fault *x = a, *y = b;
  int order = strcmp(x->finding.id, y->finding.id);
  return order ? order : pending_compare(&x->pending, &y->pending);
}

faults_t faults_take_pending(faults_t *faults, bool only_breaches) {
  faults_t pending = {0}, others = {0};
  VEC_EACH (fault, faults) {
    bool is_taken =
        fault->pending.is_pending && (!only_breaches || fault->fault_class == FAULT_CLASS_PROPERTY);
    VEC_PUSH(is_taken ? &pending : &others, *fault);
  }
  VEC_FREE(faults);
  *faults = others;
  VEC_SORT(&pending, by_id_and_promise);
  return pending;
}

static bool is_rival(const struct fault *a, const struct fault *b) {
  return a->pending.is_pending == b->pending.is_pending &&
         strcmp(a->finding.id, b->finding.id) == 0;
}

/* Keeps `fault` in place of `known` if it is better, and frees the other. */
static bool keep_better(struct fault *known, struct fault *fault, bool is_better) {
  finding_free(is_better ? &known->finding : &fault->finding);
  if (is_better) *known = *fault;
  return is_better;
}

static bool merge_pending(faults_t *into, struct fault *fault) {
  struct fault *alike = NULL, *worst = NULL;
  size_t count = 0;
  bool is_news = true;
  VEC_EACH (other, into) {
    if (!is_rival(other, fault)) continue;
    count++;
    is_news &= fault->pending.doubts < other->pending.doubts;
    if (other->pending.shape == fault->pending.shape) alike = other;
    if (!worst || pending_compare(&other->pending, &worst->pending) > 0) worst = other;
  }
  struct fault *known = alike ? alike : count >= PENDING_PER_ID ? worst : NULL;
  if (known)
    keep_better(known, fault, pending_compare(&fault->pending, &known->pending) < 0);
  else
    VEC_PUSH(into, *fault);
  return is_news;
}

static bool merge_one(faults_t *into, struct fault *fault) {
  VEC_EACH (known, into) {
    if (!is_rival(known, fault)) continue;
    known->former_id_suppressed = fault->former_id_suppressed |= known->former_id_suppressed;
    return keep_better(known, fault,
                       fault_rank(fault) != fault_rank(known)
                           ? fault_rank(fault) < fault_rank(known)
                           : fault->finding.cause < known->finding.cause);
  }
  VEC_PUSH(into, *fault);
  return true;
}

size_t faults_merge(faults_t *into, faults_t from) {
  size_t news = 0;
  VEC_EACH (fault, &from)
    news += fault->pending.is_pending ? merge_pending(into, fault) : merge_one(into, fault);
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
