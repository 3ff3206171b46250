/* Branch records and losses. Counts are racy by design: threads can only blur a budget. */
#include "runtime/trace/record.h"

#include "runtime/boundary/boundary.h"

enum {
  MAX_TARGETS = 64, /* of a table of pointers, for which each entry is an option */
};

bool record_init(void) {
  tracer.usage = reserve_pages(USAGE_SLOTS * sizeof *tracer.usage);
  return tracer.usage != NULL;
}

/* What test code branches on does not hide the library's branch on the same thing. */
static bool is_new(enum branch_kind kind, label_t label) {
  uint8_t *marks = &tracer.nodes[label].marks;
  bool constrains = (kind == BRANCH_IF || kind == BRANCH_VALUE) && !__symsan_in_test;
  if (*marks & (constrains ? MARK_RECORDED : MARK_RECORDED | MARK_OFFERED)) return false;
  if (!__symsan_in_test) *marks |= constrains ? MARK_RECORDED : MARK_OFFERED;
  return true;
}

static void append(struct branch branch) {
  if (!branch.label || !is_new(branch.kind, branch.label)) return;
  uint32_t *count = &site_usage(branch.site)->records[branch.kind];
  if (*count < records_before_backing_off[branch.kind]) ++*count;
  branch.call = smaller(__symsan_call_count, UINT16_MAX);
  branch.in_test = __symsan_in_test;
  struct trace *trace = tracer.trace;
  uint32_t index = __atomic_fetch_add(&trace->header.branch_count, 1, __ATOMIC_RELAXED);
  if (index < TRACE_MAX_BRANCHES)
    trace->branches[index] = branch;
  else
    trace->header.full = true;
}

void record_branch(enum branch_kind kind, uint32_t site, struct term term) {
  append((struct branch){.label = term.label, .site = site, .kind = kind});
}

static void record_here(enum branch_kind kind, struct term term) {
  if (term.label && record_wanted(kind, __symsan_thread.site))
    record_branch(kind, __symsan_thread.site, term);
}

void record_condition(struct term bit) { record_here(BRANCH_IF, bit); }
void record_option(struct term bit) { record_here(BRANCH_OPTION, bit); }

/* Any other value would do for the engine, but each entry of a table of handlers is worth a try. */
static void offer_targets(struct term lookup) {
  const struct node *node = &tracer.nodes[lookup.label];
  if (node->width != 64 || node->arg[2] > MAX_TARGETS || node->marks & MARK_RECORDED) return;
  const uint8_t *entries = &tracer.trace->tables[node->arg[1]];
  for (size_t i = 0; i < node->arg[2]; i++) {
    uint64_t target = read_bits(entries + 8 * i, 8);
    if (target != lookup.bits && record_wanted(BRANCH_OPTION, __symsan_thread.site))
      record_branch(BRANCH_OPTION, __symsan_thread.site, term_with(OP_EQ, lookup, target));
  }
}

void record_value(struct term term) {
  while (term_op(term) == OP_ZEXT || term_op(term) == OP_SEXT || term_is_by_constant(term, OP_ADD))
    term = term_operand(term, 0);
  if (term_op(term) == OP_LOOKUP) offer_targets(term);
  if (term_op(term) == OP_SELECT && is_new(BRANCH_VALUE, term.label))
    term = term_with(OP_EQ, term, term.bits); /* which is the conditions that led to this arm */
  record_here(BRANCH_VALUE, term);
}

bool faults_wanted(void) {
  return tracer.aim_faults && !__symsan_in_test &&
         record_wanted(BRANCH_FAULT, __symsan_thread.site);
}

void record_fault(enum fault_kind kind, struct term bit) {
  if (bit.bits == 0)
    append((struct branch){
        .label = bit.label, .site = __symsan_thread.site, .kind = BRANCH_FAULT, .fault = kind});
}

bool record_fault_instead(label_t weaker, struct term bit) {
  uint32_t index = tracer.trace->header.branch_count - 1;
  if (index >= TRACE_MAX_BRANCHES || !bit.label || bit.bits) return false;
  struct branch *latest = &tracer.trace->branches[index];
  if (latest->kind != BRANCH_FAULT || latest->label != weaker ||
      latest->site != __symsan_thread.site)
    return false;
  latest->label = bit.label;
  return true;
}

static bool is_loss(uint32_t index, enum loss_cause cause) {
  const struct loss *loss = &tracer.trace->losses[index];
  return loss->site == __symsan_thread.site && loss->cause == cause;
}

void record_loss(enum loss_cause cause) {
  struct trace *trace = tracer.trace;
  uint32_t count = smaller(trace->header.loss_count, TRACE_MAX_LOSSES);
  uint32_t *latest = &site_usage(__symsan_thread.site)->loss, index = *latest;
  if (index >= count || !is_loss(index, cause))
    for (index = 0; index < count && !is_loss(index, cause);)
      index++;
  if (index == count) {
    if (count == TRACE_MAX_LOSSES) return;
    index = __atomic_fetch_add(&trace->header.loss_count, 1, __ATOMIC_RELAXED);
    if (index >= TRACE_MAX_LOSSES) return;
    trace->losses[index] = (struct loss){__symsan_thread.site, cause, 0};
  }
  trace->losses[index].count++;
  *latest = index;
}

void record_check(bool matches) {
  tracer.trace->header.checked++;
  if (!matches) record_loss(LOSS_MISMATCH);
}

static bool is_nan(uint64_t bits, unsigned width) {
  uint64_t magnitude = bits & width_mask(width - 1);
  return width == 32 ? magnitude > 0x7f800000
                     : width == 64 && magnitude > UINT64_C(0x7ff0000000000000);
}

/* Expressions know one NaN, and the processor makes several. */
void record_check_of(label_t label, struct term matching) {
  record_check(matching.label ||
               (label < TRACE_MAX_NODES && is_nan(matching.bits, matching.width) &&
                is_nan(tracer.nodes[label].value, matching.width)));
}
