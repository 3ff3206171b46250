/* Records path constraints, options and possible faults in the trace. A label is recorded once, and
 * a site that has reached its limit backs off exponentially, so that a long loop leaves room for
 * the branches after it. */
#pragma once

#include "runtime/trace/losses.h"
#include "runtime/trace/term.h"

bool record_init(void);

static const uint32_t records_before_backing_off[BRANCH_KIND_COUNT] = {
    [BRANCH_IF] = TRACER_SITE_CONSTRAINTS,
    [BRANCH_OPTION] = TRACER_SITE_OPTIONS,
    [BRANCH_FAULT] = TRACER_SITE_FAULTS,
    [BRANCH_VALUE] = TRACER_SITE_CONSTRAINTS};

/* Whether it is worth building a term to record. Ask once for each record. Up to the site's limit
 * the answer is yes. After that, it is yes four times for each doubling of the attempts. */
static inline bool record_wanted(enum branch_kind kind, uint32_t site) {
  uint32_t *count = &site_usage(site)->records[kind];
  if (*count < records_before_backing_off[kind]) return true;
  ++*count;
  return (*count & width_mask(bit_length(*count >> 3))) == 0;
}

/* Counts an operation of the running site. A loop that computes with the same few labels makes no
 * new nodes, but looking for the old ones takes just as long. */
static inline bool site_may_operate(void) {
  uint32_t *count = &site_usage(__symsan_thread.site)->operations;
  if (*count > tracer.operation_limit) return false;
  if (++*count > tracer.operation_limit) record_loss(LOSS_HOT_LOOP);
  return true;
}

/* Records the term, if it has a label. */
void record_branch(enum branch_kind kind, uint32_t site, struct term term) SHARED(record_branch);

/* These record at the running site, and call record_wanted themselves: a BRANCH_IF, a BRANCH_OPTION
 * and a BRANCH_VALUE. */
void record_condition(struct term bit) SHARED(record_condition);
void record_option(struct term bit) SHARED(record_option);
void record_value(struct term term) SHARED(record_value);

/* Whether the running site should build conditions for record_fault. */
bool faults_wanted(void);
void record_fault(enum fault_kind kind, struct term bit);

/* If the latest record is the running site's fault `weaker`, puts this one in its place. */
bool record_fault_instead(label_t weaker, struct term bit);

/* The self-check has compared a label with the program's value. */
void record_check(bool matches);
void record_check_of(label_t label, struct term matching) SHARED(record_check_of);

/* The program's value with its label, which should match it. */
static inline struct term term_checked(label_t label, uint64_t bits, unsigned width) {
  struct term term = term_matching(label, bits, width);
  if (label && tracer.self_check) record_check_of(label, term);
  return term;
}
