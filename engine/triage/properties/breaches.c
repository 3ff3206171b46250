#include "engine/triage/properties/breaches.h"

#include "engine/triage/properties/describe.h"
#include "engine/triage/properties/judge.h"
#include "engine/triage/rules.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/tuning.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Plain text and modest numbers are the least likely to be outside what the library is meant for.
 */
static bool is_plain(const struct input *input, const struct bytes *candidate) {
  if (input->format.element_size > 1)
    return !rules_have_huge_numbers(&(struct evidence){input, .candidate = candidate});
  for (size_t i = 0; i < candidate->size; i++)
    if (!isprint(candidate->data[i])) return false;
  return candidate->size;
}

uint64_t breach_shape(const struct target *target, const struct bytes *candidate,
                      struct run_result result) {
  uint64_t shape = 2 * (result.cost % BREACH_SHAPES) + is_plain(target->input, candidate);
  return hash_number(shape, hash_number(result.breach, target->input->id));
}

void breaches_add(const struct triage_options *options, struct target *target,
                  const struct bytes *candidate, struct run_result result, faults_t *faults) {
  if (!options->properties || target->input->kind->is_sequence) return;
  struct fault fault = {target, FAULT_CLASS_PROPERTY,
                        .finding = {.status = FINDING_UNCONFIRMED,
                                    .after = bytes_copy(candidate->data, candidate->size)},
                        .pending = {.is_pending = true,
                                    .doubts = !is_plain(target->input, candidate),
                                    .size = candidate->size,
                                    .shape = breach_shape(target, candidate, result)}};
  snprintf(fault.finding.id, sizeof fault.finding.id, "%08" PRIx32,
           result.breach ? result.breach : (uint32_t)target->input->id);
  VEC_PUSH(faults, fault);
}

/* The pending faults of one relation, most promising first. */
struct docket {
  const struct fault *first;
  size_t count;
  faults_t outcome;
};

struct session {
  const struct triage_options *options;
  VEC(struct docket) dockets;
  double deadline;
};

static void add_finding(const struct examiner *examiner, enum doubt doubt, faults_t *faults) {
  struct finding finding = describe_breach(examiner->options, &examiner->breach);
  finding.status = doubt ? FINDING_UNCONFIRMED : FINDING_CONFIRMED;
  finding.after = bytes_copy(examiner->smallest.data, examiner->smallest.size);
  faults_t one = {0};
  VEC_PUSH(&one, (struct fault){examiner->target, fault_class_of_kind(finding.kind), doubt,
                                .finding = finding});
  faults_merge(faults, one);
}

/* Returns whether other candidates could make no surer finding of it. */
static bool try_pending(const struct triage_options *options, const struct fault *pending,
                        struct survey *survey, faults_t *faults) {
  struct examiner *examiner = examiner_create(options, pending->target, &pending->finding.after);
  if (!examiner) return false;
  bool threw = examiner->breach.state == PROPERTY_THREW;
  enum doubt doubt = DOUBT_ESCAPED_EXCEPTION;
  bool counts = !strings_match(options->ignore, breach_kind(&examiner->breach));
  if (counts && threw) examiner_shrink(examiner);
  if (counts && (threw || judge_relation(examiner, survey, &doubt)))
    add_finding(examiner, doubt, faults);
  examiner_destroy(examiner);
  return !counts || doubt == DOUBT_NONE;
}

static void try_docket(void *context, size_t index) {
  const struct session *session = context;
  struct docket *docket = &session->dockets.items[index];
  struct survey survey = {0};
  for (size_t i = 0; i < docket->count && !process_interrupted(); i++)
    if (clock_seconds() > session->deadline + (i ? 0 : VERDICT_GRACE_SECONDS) ||
        try_pending(session->options, &docket->first[i], &survey, &docket->outcome))
      break;
}

void breaches_settle(const struct triage_options *options, faults_t *faults) {
  faults_t pending = faults_take_pending(faults, true);
  bool is_repeatable = options->executors->sandbox->limits.repeatable;
  struct session session = {options, .deadline = is_repeatable ? INFINITY
                                                               : clock_seconds() + VERDICT_SECONDS};
  VEC_EACH (fault, &pending) {
    if (!session.dockets.count || strcmp(fault->finding.id, fault[-1].finding.id) != 0)
      VEC_PUSH(&session.dockets, (struct docket){.first = fault});
    session.dockets.items[session.dockets.count - 1].count++;
  }
  pool_for(options->executors->pool, session.dockets.count, try_docket, &session);
  VEC_EACH (docket, &session.dockets)
    faults_merge(faults, docket->outcome);
  VEC_FREE(&session.dockets);
  faults_free(&pending);
}
