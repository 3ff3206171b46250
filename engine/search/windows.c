#include "engine/search/windows.h"

#include <sys/param.h>

bool windows_are_needed(const struct entry *entry, const struct trace_copy *first_trace) {
  if (entry->bytes.size <= 2 * WINDOW_BYTES || entry->target->input->kind->is_sequence)
    return false;
  VEC_EACH (loss, &first_trace->losses)
    if (loss->cause == LOSS_HOT_LOOP || loss->cause == LOSS_TABLE_FULL) return true;
  return false;
}

static uint32_t windows_in_row(const struct entry *entry) {
  size_t rest = entry->bytes.size - MIN(entry->changed_at, entry->bytes.size);
  uint64_t affordable = WINDOWS_ROW_WORK / (WORK_PER_TRACE + entry->cost * WORK_PER_TRACED_BRANCH);
  return 1 + MIN(MIN(rest / WINDOW_BYTES, affordable), WINDOWS_IN_ROW - 1);
}

/* What a change leads to is mostly decided by the bytes after it, so those come first, in a row. */
struct trace_window windows_next(const struct entry *entry, struct rng *rng) {
  if (!entry->is_cut_short) return (struct trace_window){0};
  if (entry->traces <= windows_in_row(entry)) {
    uint32_t start = entry->changed_at + (entry->traces - 1) * WINDOW_BYTES;
    return (struct trace_window){start - MIN(start, WINDOW_OVERLAP), WINDOW_BYTES + WINDOW_OVERLAP};
  }
  if (!windows_are_only_way(entry) && rng_one_in(rng, WHOLE_TRACE_ONE_IN))
    return (struct trace_window){0};
  return (struct trace_window){rng_below(rng, entry->bytes.size),
                               WINDOW_BYTES >> rng_below(rng, 3)};
}

bool windows_are_only_way(const struct entry *entry) {
  return entry->is_cut_short && entry->cost > WHOLE_TRACE_MAX_COST;
}

bool windows_go_on(const struct entry *entry, double reward) {
  return entry->is_cut_short && entry->promising && entry->traces <= windows_in_row(entry) &&
         (entry->traces == 1 || reward >= 1 || entry_is_original(entry));
}
