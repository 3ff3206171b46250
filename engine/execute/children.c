#include "engine/execute/children.h"

#include "support/files.h"

#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool adopting;

void children_fix_addresses(void) {
  int persona = personality(0xffffffff);
  if (persona >= 0) personality(persona | ADDR_NO_RANDOMIZE);
}

void children_adopt(void) {
  adopting = true;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void children_reap(void) {
  for (;;) {
    siginfo_t ended = {0};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || !ended.si_pid) return;
    if (getsid(ended.si_pid) == getsid(0)) return;
    waitpid(ended.si_pid, NULL, WNOHANG);
  }
}

/* The test processes among our children, which the kernel lists by the thread that has them. */
static size_t kill_children(void) {
  strings_t threads = {0};
  VEC(pid_t) killed = {0};
  directory_list("/proc/self/task", &threads);
  VEC_EACH (thread, &threads) {
    char *path = xformat("/proc/self/task/%s/children", *thread);
    struct bytes list = {0};
    file_read(path, &list);
    char *rest = (char *)bytes_text(&list);
    for (pid_t pid = 0; (pid = (pid_t)strtol(rest, &rest, 10)) > 0;)
      if (getsid(pid) != getsid(0) && kill(pid, SIGKILL) == 0) VEC_PUSH(&killed, pid);
    bytes_free(&list);
    free(path);
  }
  VEC_EACH (pid, &killed)
    waitpid(*pid, NULL, 0);
  size_t count = killed.count;
  VEC_FREE(&killed);
  strings_free(&threads);
  return count;
}

void children_end_all(void) {
  while (adopting && kill_children() > 0)
    continue;
  children_reap();
}
