#include "engine/compare/outcomes.h"

#include "engine/execute/sanitizer_output.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <sys/param.h>

static void read_records(struct outcomes *outcomes) {
  const struct bytes *log = &outcomes->log;
  uint32_t step = 0;
  struct outcome_item item;
  for (size_t at = 0; at + sizeof item.record <= log->size; at += item.record.size) {
    memcpy(&item.record, log->data + at, sizeof item.record);
    at += sizeof item.record;
    item.payload = log->data + at;
    if (item.record.size > log->size - at) return;
    struct call_outcome *call =
        outcomes->calls.count ? &outcomes->calls.items[outcomes->calls.count - 1] : NULL;
    uint8_t kind = item.record.kind;
    if (kind == RECORD_STEP) {
      step = item.record.subject;
    } else if (kind == RECORD_CALL) {
      VEC_PUSH(&outcomes->calls, (struct call_outcome){item.record.subject, step,
                                                       .first_item = outcomes->items.count});
    } else if (call && kind >= RECORD_RETURNED) {
      call->ending = kind == RECORD_THREW ? ENDING_THREW : ENDING_RETURNED;
      call->thrown = item;
    } else if (call) {
      VEC_PUSH(&outcomes->items, item);
      call->item_count++;
    }
  }
}

/* How deep a recursion gets depends on the sizes of frames, which are no behaviour. */
static bool read_fault(struct outcomes *outcomes, const char *sanitizer_output) {
  sanitizer_reports_t reports = sanitizer_output_parse(sanitizer_output);
  bool is_telling = true;
  VEC_EACH (report, &reports) {
    if (report->sanitizer != SANITIZER_ADDRESS || outcomes->fault) continue;
    outcomes->fault = xstrdup(report->kind);
    is_telling =
        report->fault_class != FAULT_CLASS_RECURSION && !fault_class_is_limit(report->fault_class);
  }
  sanitizer_reports_free(&reports);
  return is_telling;
}

void outcomes_read(struct outcomes *outcomes, const struct run *run) {
  outcomes->log.size = outcomes->calls.count = outcomes->items.count = 0;
  free(outcomes->fault);
  outcomes->fault = NULL;
  bytes_append(&outcomes->log, run->outcomes->data, run->outcomes->size);
  outcomes->result = run->result;
  outcomes->steps.step_count = 0;
  if (run->sequence) outcomes->steps = *run->sequence;
  read_records(outcomes);
  bool is_telling = !*run->sanitizer_output || read_fault(outcomes, run->sanitizer_output);
  struct call_outcome *last =
      outcomes->calls.count ? &outcomes->calls.items[outcomes->calls.count - 1] : NULL;
  if (!last || last->ending || !run->has_all_outcomes || !is_telling) return;
  if (outcomes->fault || run->result.outcome == OUTCOME_FAULT)
    last->ending = ENDING_FAULT;
  else if (run->result.outcome == OUTCOME_EXITED)
    last->ending = ENDING_EXITED;
}

void outcomes_free(struct outcomes *outcomes) {
  bytes_free(&outcomes->log);
  VEC_FREE(&outcomes->calls);
  VEC_FREE(&outcomes->items);
  free(outcomes->fault);
  outcomes->fault = NULL;
}

void compared_runs_free(struct compared_runs *compared) {
  for (int revision = 0; revision < REVISION_COUNT; revision++) {
    outcomes_free(&compared->runs[revision]);
    outcomes_free(&compared->controls[revision]);
  }
}

const struct outcome_item *outcomes_item(const struct outcomes *outcomes, size_t call, uint8_t kind,
                                         uint32_t subject) {
  const struct call_outcome *made = &outcomes->calls.items[call];
  for (size_t i = made->first_item; i < made->first_item + made->item_count; i++) {
    const struct outcome_item *item = &outcomes->items.items[i];
    if (item->record.kind == kind && item->record.subject == subject) return item;
  }
  return NULL;
}

/* What both calls left as it was may have held anything before. */
static bool items_agree(const struct outcome_item *a, const struct outcome_item *b) {
  if (!a || !b) return a == b;
  return a->record.flags & b->record.flags & VALUE_IS_OLD ||
         (!((a->record.flags ^ b->record.flags) & ~VALUE_IS_OLD) &&
          a->record.size == b->record.size && memcmp(a->payload, b->payload, a->record.size) == 0);
}

static bool endings_agree(const struct outcomes *a, const struct outcomes *b, size_t call) {
  const struct call_outcome *x = &a->calls.items[call], *y = &b->calls.items[call];
  return x->ending == y->ending &&
         (x->ending != ENDING_THREW || items_agree(&x->thrown, &y->thrown)) &&
         (x->ending != ENDING_EXITED || a->result.status == b->result.status);
}

static bool make_same_call(const struct outcomes *a, const struct outcomes *b, size_t call) {
  return call < a->calls.count && call < b->calls.count &&
         a->calls.items[call].callee == b->calls.items[call].callee &&
         a->calls.items[call].step == b->calls.items[call].step;
}

const struct outcomes *outcomes_ending(const struct compared_runs *compared,
                                       enum revision_number revision, size_t call) {
  const struct outcomes *control = &compared->controls[revision];
  bool has_fault = compared->has_controls && control->calls.items[call].ending == ENDING_FAULT;
  return has_fault ? control : &compared->runs[revision];
}

/* A call may be given null, or move what another object holds: both revisions must take that alike.
 * But a fault after such a move says little. */
static bool is_misuse(const struct outcomes *outcomes, size_t call, bool has_fault) {
  unsigned allowed = STEP_PASSES_NULL | (has_fault ? 0 : STEP_PASSES_OPAQUE | STEP_KEEPS_BORROWED);
  size_t steps = MIN(outcomes->steps.step_count, outcomes->calls.items[call].step + (size_t)1);
  for (size_t i = 0; i < steps; i++)
    if (outcomes->steps.steps[i].doubts & ~allowed) return true;
  return outcomes->result.outcome == OUTCOME_DROPPED && steps == outcomes->steps.step_count;
}

struct comparing {
  const struct compared_runs *compared;
  struct key_filter filter;
  size_t call;
};

static struct divergence divergence_at(const struct comparing *job, uint8_t kind,
                                       uint32_t subject) {
  uint32_t callee = job->compared->runs->calls.items[job->call].callee;
  uint64_t key = hash_number((uint64_t)kind << 32 | subject, callee) | 1;
  const struct key_filter *filter = &job->filter;
  if ((filter->only && key != filter->only) ||
      (filter->noise &&
       table_get(filter->noise, key + filter->noise_seed) >= COMPARE_NOISE_VERDICTS))
    return (struct divergence){0};
  return (struct divergence){key, job->call, kind, subject};
}

static bool item_differs(const struct comparing *job, struct outcome_record record) {
  const struct compared_runs *compared = job->compared;
  const struct outcome_item *items[REVISION_COUNT];
  for (int revision = 0; revision < REVISION_COUNT; revision++) {
    const struct outcome_item *item = items[revision] =
        outcomes_item(&compared->runs[revision], job->call, record.kind, record.subject);
    if (item ? item->record.flags & VALUE_IS_UNREADABLE : record.kind == RECORD_VALUE) return false;
  }
  if (items_agree(items[REVISION_BASE], items[REVISION_TODAY])) return false;
  for (int revision = 0; compared->has_controls && revision < REVISION_COUNT; revision++)
    if (!items_agree(items[revision], outcomes_item(&compared->controls[revision], job->call,
                                                    record.kind, record.subject)))
      return false;
  return true;
}

static struct divergence diverge_in_items(const struct comparing *job) {
  for (int revision = REVISION_COUNT; revision-- > 0;) {
    const struct outcomes *outcomes = &job->compared->runs[revision];
    const struct call_outcome *call = &outcomes->calls.items[job->call];
    for (size_t i = call->first_item; i < call->first_item + call->item_count; i++) {
      struct outcome_record record = outcomes->items.items[i].record;
      bool is_new = record.kind == RECORD_OUTPUT ||
                    (record.kind == RECORD_VALUE && revision == REVISION_TODAY);
      if (!is_new || !item_differs(job, record)) continue;
      struct divergence found = divergence_at(job, record.kind, record.subject);
      if (found.key) return found;
    }
  }
  return (struct divergence){0};
}

static bool can_be_compared(const struct compared_runs *compared, size_t call) {
  if (!make_same_call(&compared->runs[REVISION_BASE], &compared->runs[REVISION_TODAY], call))
    return false;
  for (int revision = 0; revision < REVISION_COUNT; revision++) {
    const struct outcomes *run = &compared->runs[revision];
    const struct outcomes *control = compared->has_controls ? &compared->controls[revision] : run;
    if (!make_same_call(run, control, call)) return false;
    /* Past a fault that only ASan sees, anything may happen. */
    enum ending ending = control->calls.items[call].ending;
    if (ending != ENDING_FAULT && (!ending || !endings_agree(run, control, call))) return false;
  }
  return true;
}

struct divergence outcomes_diverge(const struct compared_runs *compared, struct key_filter filter) {
  for (struct comparing job = {compared, filter, 0}; can_be_compared(compared, job.call);
       job.call++) {
    const struct outcomes *old = outcomes_ending(compared, REVISION_BASE, job.call);
    const struct outcomes *today = outcomes_ending(compared, REVISION_TODAY, job.call);
    bool has_fault = old->calls.items[job.call].ending == ENDING_FAULT ||
                     today->calls.items[job.call].ending == ENDING_FAULT;
    bool ends_alike = endings_agree(old, today, job.call);
    struct divergence found = !ends_alike ? divergence_at(&job, RECORD_RETURNED, 0)
                              : has_fault ? (struct divergence){0}
                                          : diverge_in_items(&job);
    if (found.key && !is_misuse(old, job.call, has_fault) && !is_misuse(today, job.call, has_fault))
      return found;
    if (found.key || !ends_alike || has_fault) break;
  }
  return (struct divergence){0};
}
