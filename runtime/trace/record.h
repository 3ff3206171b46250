/* Appends branches and losses to the trace. A label is recorded once, and a site that has had its
 * fill is heard ever more rarely, so a long loop leaves room for the branch after it. */
#pragma once

#include "runtime/trace/term.h"

/* What one site has used in this run. */
struct site_usage {
  uint32_t nodes;
  uint32_t records[BRANCH_KIND_COUNT];
  uint32_t snapshots; /* tables copied into the trace */
  uint32_t loss;      /* the index of its latest entry among the losses */
};

bool record_init(void);

enum { USAGE_SLOTS = 1 << 18 }; /* sites that are this far apart share a budget */

/* The path's conditions are kept longest, since an answer that ignores one may go astray. */
static const uint32_t records_before_backing_off[BRANCH_KIND_COUNT] = {
    [BRANCH_IF] = 512, [BRANCH_OPTION] = 64, [BRANCH_FAULT] = 32, [BRANCH_VALUE] = 512};

static inline struct site_usage *site_usage(uint32_t site) {
  return &tracer.usage[site % USAGE_SLOTS];
}

/* Whether it is worth building a term to record. Ask once for each record.
 * Up to the limit it is records that count. Then it is attempts, of which four pass each time that
 * their number doubles. */
static inline bool record_wanted(enum branch_kind kind, uint32_t site) {
  uint32_t *count = &site_usage(site)->records[kind];
  if (*count < records_before_backing_off[kind]) return true;
  ++*count;
  return (*count & width_mask(bit_length(*count >> 3))) == 0;
}

/* Records the term, if it has a label. */
void record_branch(enum branch_kind kind, uint32_t site, struct term term) SHARED(record_branch);

/* These name the running site, and ask record_wanted themselves. */
void record_condition(struct term bit) SHARED(record_condition);
void record_option(struct term bit) SHARED(record_option);
void record_value(struct term term) SHARED(record_value);

/* Whether the running site should build conditions for record_fault. */
bool faults_wanted(void);
void record_fault(enum fault_kind kind, struct term bit);

/* If the latest record is the running site's fault `weaker`, puts this one in its place. */
bool record_fault_instead(label_t weaker, struct term bit);

void record_loss(enum loss_cause cause) SHARED(record_loss);

/* The self-check has compared a label with the program's value. */
void record_check(bool matches);
void record_check_of(label_t label, struct term matching) SHARED(record_check_of);

/* The program's value with its label, which should match it. */
static inline struct term term_checked(label_t label, uint64_t bits, unsigned width) {
  struct term term = term_matching(label, bits, width);
  if (label && tracer.self_check) record_check_of(label, term);
  return term;
}
