/* Usage: deny-call SYSCALL COMMAND...
 * Runs a command as on a kernel that lacks that system call. */
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (argc > 2 &&
      seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), seccomp_syscall_resolve_name(argv[1]), 0) ==
          0 &&
      seccomp_load(filter) == 0)
    execvp(argv[2], argv + 2);
  perror("deny-call");
  return 127;
}
