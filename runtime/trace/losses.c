#include "runtime/trace/losses.h"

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
