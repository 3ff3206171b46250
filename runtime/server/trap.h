/* Handles the system calls that seccomp hands over: it redirects paths, keeps signals within the
 * test's own processes, and sees the end of a run. Doing this below libc catches every way to make
 * the call. It is a service, not the guard: Landlock and FILTER_FORBID stand behind it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* The kernel's own layout, which is not libc's. */
struct kernel_sigaction {
  void *handler;
  uint64_t flags;
  void *restorer;
  uint64_t mask;
};

/* Installs the handler. `filtered` says whether FILTER_TRAP will be in force. */
void trap_start(bool filtered);

/* Like sigaction, but SIGSYS is never blocked: the kernel would kill the process at a trap. */
void trap_set_action(int signal, struct kernel_sigaction action);
/* The handler blocks nothing, so it need not return. */
void trap_set_handler(int signal, void (*handler)(int, siginfo_t *, void *), int flags);

/* After a run in place: closes what it opened, unmaps what it mapped, and unblocks its signals. */
void trap_undo(void);

/* The path for libc's open to use. It is `path` itself unless there is no filter to trap with. */
const char *trap_stand_in(int directory, const char *path, int flags);
