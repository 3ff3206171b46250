/* Frame addresses, and leaving the current stack. */
#pragma once

#include "runtime/arch/machine.h"

#include <stddef.h>
#include <stdint.h>

/* Where the current function's return address lies, which is the same for every function that its
 * caller calls. It is a macro, since a function would give its own frame. */
#define ARCH_FRAME ((uintptr_t)__builtin_frame_address(0) + sizeof(void *))

/* Where the function with the frame `outer` will go on, given the frame of one that it has led to.
 * It is 0 if a function in between keeps no frame pointer. */
static inline uintptr_t arch_place_in_caller(uintptr_t inner, uintptr_t outer) {
  while (inner < outer && inner % sizeof inner == 0) {
    uintptr_t next = ((const uintptr_t *)inner)[-1] + sizeof(void *);
    if (next == outer) return *(const uintptr_t *)inner;
    if (next <= inner) break;
    inner = next;
  }
  return 0;
}

/* Drops the stack below `frame`, zeroes the first `size` bytes of it, and calls `function`, which
 * must not return. This overwrites the caller's own frame, which only assembly can do. */
static inline __attribute__((always_inline, noreturn)) void
arch_wipe_stack_and_call(uintptr_t frame, size_t size, void (*function)(void)) {
  uintptr_t top = frame & ~(uintptr_t)15;
  __asm__ volatile("mov %0, %%rsp; rep stosb; call *%1"
                   :
                   : "d"(top), "S"(function), "D"(top - size), "c"(size), "a"(0)
                   : "memory");
  __builtin_unreachable();
}

/* Calls function(argument), which must not return, on the stack that ends at `top`. That must be
 * aligned to 16 bytes. */
static inline __attribute__((always_inline, noreturn)) void
arch_call_on_stack(void *top, void (*function)(void (*)(void)), void (*argument)(void)) {
  __asm__ volatile("mov %0, %%rsp; call *%1" : : "r"(top), "r"(function), "D"(argument) : "memory");
  __builtin_unreachable();
}
