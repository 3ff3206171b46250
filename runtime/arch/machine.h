/* runtime/arch/ holds what the runtime knows of the processor and its Linux ABI, which is x86-64:
 *
 *   machine.h   the page size and the width of addresses
 *   syscall.h   making a system call, and reading one from a signal's context
 *   stack.h     frame addresses, and switching stacks
 *   variadic.h  the layout of va_list
 *   cpu.h       particular instructions and control registers */
#pragma once

#ifndef __x86_64__
#error "symtest's runtime supports only x86-64; runtime/arch/ is what has to be ported"
#endif

enum {
  PAGE = 4096,
  ARCH_ADDRESS_BITS = 47, /* every address of user space fits in this many bits */
};
