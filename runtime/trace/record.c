/* The counts take no lock. A race between threads only makes a budget inexact. */
#include "runtime/trace/record.h"

#include "runtime/base/test_state.h"
#include "support/tuning.h"

bool record_init(void) {
  tracer.usage = reserve_pages(TRACER_USAGE_SLOTS * sizeof *tracer.usage);
  return tracer.usage != NULL;
}

/* Marks the label as recorded, and says whether it was not yet. Test code leaves no mark, so that
 * the library's branch on the same condition is still recorded. */
static bool is_new(enum branch_kind kind, label_t label) {
  uint8_t *marks = &tracer.nodes[label].marks;
  bool constrains = (kind == BRANCH_IF || kind == BRANCH_VALUE) && !__symsan_in_test;
  if (*marks & (constrains ? MARK_RECORDED : MARK_RECORDED | MARK_OPTIONAL)) return false;
  if (!__symsan_in_test) *marks |= constrains ? MARK_RECORDED : MARK_OPTIONAL;
  return true;
}

static void append(struct branch branch) {
  if (!branch.label || !is_new(branch.kind, branch.label)) return;
  uint32_t *count = &site_usage(branch.site)->records[branch.kind];
  if (*count < records_before_backing_off[branch.kind]) ++*count;
  branch.call = smaller(__symsan_call_count, UINT16_MAX);
  branch.in_test = __symsan_in_test;
  branch.frame = tracer.frame;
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

/* For a read from a small table of pointers, records each other entry as an option to try. */
static void record_targets(struct term lookup) {
  const struct node *node = &tracer.nodes[lookup.label];
  if (node->width != 64 || node->arg[2] > TRACER_POINTER_TABLE_ENTRIES ||
      node->marks & MARK_RECORDED)
    return;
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
  if (term_op(term) == OP_LOOKUP) record_targets(term);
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
