/* Taking over when a function returns. */
#pragma once

#include <stdint.h>

/* Where the return address into a frame lies, given the stack pointer of that frame. */
static inline uintptr_t *arch_return_slot(uintptr_t stack_pointer) {
  return (uintptr_t *)stack_pointer - 1;
}

/* Defines `name`, to be put in place of a return address. It calls handler(first, second, frame)
 * with the two words of the result and the caller's stack pointer; the handler must not return. To
 * an unwinder, which looks just before a return address, the stack ends there. */
#define ARCH_RETURN_STUB(name, handler)                                                            \
  __attribute__((visibility("hidden"))) void name(void);                                           \
  __asm__(".pushsection .text\n.cfi_startproc\n.cfi_undefined rip\nnop\n" #name ":\n"              \
          "mov %rax, %rdi\nmov %rdx, %rsi\nmov %rsp, %rdx\ncall " #handler "\n"                    \
          ".cfi_endproc\n.popsection")
