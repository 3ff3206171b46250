/* Installs signal handlers in a confined process, where libc's sigaction would itself be trapped.
 */
#pragma once

#include "runtime/arch/syscall.h"

#include <signal.h>

/* A signal's bit in the kernel's masks. */
#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal) - 1))

/* Installs the handler of SIGSYS. Call it first, before the filters are in force. */
void signals_init(void (*on_trap)(int, siginfo_t *, void *));

/* Like sigaction, but SIGSYS is never blocked: the kernel would kill the process at a trap. */
void signals_set_action(int signal, struct kernel_sigaction action);

/* The handler blocks no signal, so it may leave by a jump and need not return. */
void signals_set_handler(int signal, void (*handler)(int, siginfo_t *, void *), int flags);
