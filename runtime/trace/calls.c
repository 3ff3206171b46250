/* A caller cannot know whether its callee is instrumented, so a slot may be left over from another
 * call. Its label is used only if it has the value that arrived. */
#include "runtime/trace/calls.h"

#include "runtime/trace/record.h"
#include "runtime/trace/shadow.h"

EXPORTED void __symsan_pass(uint32_t slot, label_t label) {
  if (!label) return;
  __symsan_thread.slots[slot] = label;
  __symsan_thread.waiting |= 1U << slot;
}

EXPORTED void __symsan_pass_memory(const void *address) {
  if (shadow_has_label(address)) __symsan_thread.waiting |= 1U << SLOT_MEMORY;
}

EXPORTED label_t __symsan_take(uint32_t waiting, uint32_t slot, uint32_t width, uint64_t bits) {
  if (waiting >> slot & 1) {
    label_t label = __symsan_thread.slots[slot];
    if (!width) return label;
    /* Code that is not instrumented may hand on a model's result as a narrower type. */
    if (slot == SLOT_RESULT && label < TRACE_MAX_NODES && term_of(label).width > width)
      label = term_extract(term_of(label), 0, width).label;
    return term_matching(label, bits, width).label;
  }
  /* The arguments are still there, so the callee did not know of them. */
  if (slot == SLOT_RESULT && waiting) record_loss(LOSS_CALL);
  return 0;
}

EXPORTED void __symsan_take_byval(uint32_t ordinal, const void *address, uint64_t size) {
  const void *source = ordinal < BYVAL_MAX ? __symsan_thread.byval[ordinal] : NULL;
  if (ordinal < BYVAL_MAX) __symsan_thread.byval[ordinal] = NULL;
  if (!tracer.trace) return;
  if (source)
    shadow_copy(address, source, size);
  else
    shadow_clear(address, size);
}

const uint8_t *variadic_next(struct arch_va_list *list, bool is_float) {
  return arch_va_next(list, is_float);
}

EXPORTED void __symsan_take_variadic(uint32_t waiting, uint32_t slot, const void *list) {
  if (!tracer.trace) return;
  struct arch_va_list rest = *(const struct arch_va_list *)list;
  shadow_clear(rest.registers, ARCH_VA_REGISTER_BYTES);
  for (waiting &= width_mask(SLOT_ARGUMENTS); slot < SLOT_ARGUMENTS && waiting >> slot; slot++) {
    const uint8_t *place = variadic_next(&rest, __symsan_thread.floats >> slot & 1);
    label_t label = waiting >> slot & 1 ? __symsan_thread.slots[slot] : 0;
    shadow_clear(place, 8);
    if (label && label < TRACE_MAX_NODES) shadow_store(place, term_of(label));
  }
}
