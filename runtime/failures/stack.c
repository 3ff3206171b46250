#include "runtime/failures/stack.h"

#include <linux/limits.h>
#include <stdio.h>
#include <unwind.h>

__attribute__((weak)) int __sanitizer_get_module_and_offset_for_pc(void *pc, char *module,
                                                                   size_t size, void **offset);
/* ASan brings the unwinder in, and no other variant needs it. */
#pragma weak _Unwind_Backtrace
#pragma weak _Unwind_GetIP

bool stack_can_capture(void) {
  return __sanitizer_get_module_and_offset_for_pc && _Unwind_Backtrace;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context) {
  struct stack *stack = context;
  uintptr_t address = _Unwind_GetIP(frame);
  if (address && (stack->count || address == stack->returns[0]))
    stack->returns[stack->count++] = address;
  return stack->count < STACK_MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void stack_capture(struct stack *stack, const void *first) {
  stack->count = 0;
  stack->returns[0] = (uintptr_t)first;
  if (stack_can_capture()) _Unwind_Backtrace(add_frame, stack);
}

/* A report gives the address of a call's last byte, which is one before the return address. */
void stack_print(const struct stack *stack, char text[FAILURES_STACK_BYTES]) {
  static char module[PATH_MAX];
  size_t size = 0;
  for (unsigned i = 0; i < stack->count; i++) {
    void *offset = NULL;
    if (!__sanitizer_get_module_and_offset_for_pc((void *)(stack->returns[i] - 1), module,
                                                  sizeof module, &offset))
      continue;
    size_t room = FAILURES_STACK_BYTES - size;
    size_t length = snprintf(text + size, room, "#%u %p %s\n", i, offset, module);
    if (length >= room) break;
    size += length;
  }
  text[size] = 0;
}
