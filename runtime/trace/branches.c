/* The hooks for br, switch and indirectbr. A record names the direction that was not taken. */
#include "runtime/trace/record.h"

/* A br's first direction is the one for true. */
static uint32_t other_direction(uint32_t site, bool taken) { return site + taken; }

EXPORTED void __symsan_branch(uint32_t site, label_t condition, uint64_t bit) {
  if (!condition) return;
  note_frame();
  struct term term = term_checked(condition, bit, 1);
  site = other_direction(site, bit);
  if (record_wanted(BRANCH_IF, site)) record_branch(BRANCH_IF, site, term);
}

/* A site that is backing off builds no node at all. */
EXPORTED void __symsan_branch_on(uint32_t site, struct operation operation, label_t a,
                                 uint64_t a_bits, label_t b, uint64_t b_bits) {
  if (!a && !b) return;
  note_frame();
  struct term first = term_checked(a, a_bits, operation.width);
  struct term second = term_checked(b, b_bits, operation.width);
  struct node comparison = {.op = operation.code, .width = 1};
  site = other_direction(site, node_apply(&comparison, operation.width, a_bits, b_bits, 0, NULL));
  if (record_wanted(BRANCH_IF, site))
    record_branch(BRANCH_IF, site, term_binary(operation.code, first, second));
}

/* The ranges of one direction. */
struct span {
  const struct switch_range *first, *end;
};

static struct span span_from(const struct switch_table *table, const struct switch_range *first) {
  struct span span = {first, first};
  while (span.end < table->ranges + table->count && span.end->direction == first->direction)
    span.end++;
  return span;
}

static struct term lies_in(struct term value, struct span span) {
  struct term any = constant(0, 1);
  for (const struct switch_range *range = span.first; range < span.end; range++)
    any = term_or(any, term_within(value, range->low, range->high));
  return any;
}

static const struct switch_range *range_of(const struct switch_table *table, uint64_t bits) {
  for (const struct switch_range *range = table->ranges; range < table->ranges + table->count;
       range++)
    if (range->low <= bits && bits <= range->high) return range;
  return NULL;
}

/* When the default is taken, the path depends on each case not applying. Otherwise it depends on
 * one case alone, and the others are options. */
EXPORTED void __symsan_switch(uint32_t site, label_t label, uint64_t bits, uint32_t width,
                              const struct switch_table *table) {
  if (!label) return;
  note_frame();
  struct term value = term_checked(label, bits, width);
  const struct switch_range *taken = range_of(table, bits);
  enum branch_kind kind = taken ? BRANCH_OPTION : BRANCH_IF;
  struct span all = {table->ranges, table->ranges + table->count}, chosen = {0};
  for (struct span span = span_from(table, all.first); span.first < all.end;
       span = span_from(table, span.end)) {
    uint32_t direction = span.first->direction;
    if (taken && direction == taken->direction)
      chosen = span;
    else if (record_wanted(kind, site + direction))
      record_branch(kind, site + direction, lies_in(value, span));
  }
  if (!taken) return;
  bool has_default = all.first->direction != 0;
  if (has_default && chosen.first == all.first && chosen.end == all.end) {
    if (record_wanted(BRANCH_IF, site)) record_branch(BRANCH_IF, site, lies_in(value, chosen));
    return;
  }
  if (has_default && record_wanted(BRANCH_OPTION, site))
    record_branch(BRANCH_OPTION, site, lies_in(value, all));
  uint32_t here = __symsan_thread.site; /* leaving this case leads to no direction in particular */
  if (record_wanted(BRANCH_IF, here)) record_branch(BRANCH_IF, here, lies_in(value, chosen));
}
