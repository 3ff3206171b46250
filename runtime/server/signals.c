#include "runtime/server/signals.h"

#include "runtime/base/raw.h"

static void *signal_restorer;

void signals_init(void (*on_trap)(int, siginfo_t *, void *)) {
  /* Borrow libc's return trampoline, which unwinders know. */
  struct kernel_sigaction installed = {0};
  sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
  RAW(rt_sigaction, SIGSYS, NULL, &installed, sizeof installed.mask);
  signal_restorer = installed.restorer;
  signals_set_handler(SIGSYS, on_trap, 0);
}

void signals_set_action(int signal, struct kernel_sigaction action) {
  action.mask &= ~SIGNAL_BIT(SIGSYS);
  RAW(rt_sigaction, signal, &action, NULL, sizeof action.mask);
}

void signals_set_handler(int signal, void (*handler)(int, siginfo_t *, void *), int flags) {
  uint64_t all_flags = flags | SA_SIGINFO | SA_NODEFER | SA_RESTART | ARCH_SA_RESTORER;
  signals_set_action(signal,
                     (struct kernel_sigaction){(void *)handler, all_flags, signal_restorer, 0});
}
