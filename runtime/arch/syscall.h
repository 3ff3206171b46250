/* System calls and signals, at the level of the kernel's ABI. */
#pragma once

#include "runtime/arch/machine.h"

#include <stdint.h>
#include <ucontext.h>

/* The argument of rt_sigaction, whose layout is not that of libc's struct sigaction. */
struct kernel_sigaction {
  void *handler;
  uint64_t flags;
  void *restorer;
  uint64_t mask;
};

enum { ARCH_SA_RESTORER = 0x04000000 }; /* the flag that says that `restorer` is set */

/* Makes a system call with `mark` as its sixth argument. The register is cleared afterwards, so
 * that the program's next call does not carry the mark by accident. */
static inline long arch_syscall(long number, const long arguments[static 5], uint64_t mark) {
  register long r10 __asm__("r10") = arguments[3], r8 __asm__("r8") = arguments[4];
  register uint64_t r9 __asm__("r9") = mark;
  __asm__ volatile("syscall; xor %%r9d, %%r9d"
                   : "+a"(number), "+r"(r9)
                   : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(r10), "r"(r8)
                   : "rcx", "r11", "memory", "cc");
  return number;
}

/* In a handler of SIGSYS: reads the arguments of the trapped call, and sets its result. */
static inline void arch_syscall_arguments(const ucontext_t *context, long arguments[static 5]) {
  const greg_t *registers = context->uc_mcontext.gregs;
  arguments[0] = registers[REG_RDI];
  arguments[1] = registers[REG_RSI];
  arguments[2] = registers[REG_RDX];
  arguments[3] = registers[REG_R10];
  arguments[4] = registers[REG_R8];
}

static inline void arch_set_syscall_result(ucontext_t *context, long result) {
  context->uc_mcontext.gregs[REG_RAX] = result;
}

/* The address of the instruction that a signal interrupted. */
static inline uintptr_t arch_program_counter(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_RIP];
}
