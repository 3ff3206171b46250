#include "engine/execute/seccomp.h"

#include "support/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Calls whose effects end with a run in place, or that the runtime traps and undoes. */
static const char undoable[] =
    "read readv pread64 preadv write writev pwrite64 pwritev lseek fstat fstatfs getdents64 "
    "ftruncate fsync fdatasync fadvise64 sendfile getcwd getpid getppid gettid getuid geteuid "
    "getgid "
    "getegid getgroups getpgrp getpgid getsid uname sysinfo times getrusage getrlimit getcpu time "
    "gettimeofday clock_gettime clock_getres sched_yield futex rt_sigreturn "
    "rt_sigaction rt_sigprocmask tgkill getrandom exit_group";

/* Calls that reach only the process itself, its children, or descriptors that it was allowed. */
static const char self_contained[] =
    "close close_range dup dup2 dup3 pipe pipe2 flock fallocate fchdir umask preadv2 pwritev2 "
    "splice "
    "tee copy_file_range readahead memfd_create mmap munmap mremap mprotect madvise msync mincore "
    "mlock munlock membarrier brk clone fork vfork exit wait4 waitid set_tid_address "
    "set_robust_list rseq arch_prctl prctl seccomp setrlimit getresuid getresgid capget "
    "getpriority sched_getaffinity "
    "sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min "
    "nanosleep clock_nanosleep pause alarm setitimer getitimer timer_create timer_settime "
    "timer_gettime timer_getoverrun timer_delete timerfd_create timerfd_settime timerfd_gettime "
    "sigaltstack rt_sigpending rt_sigsuspend rt_sigtimedwait restart_syscall signalfd4 eventfd2 "
    "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait "
    "sendmsg recvmsg sendto recvfrom shutdown getsockopt getsockname getpeername pidfd_open "
    "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr kill setsid setpgid";

/* Landlock does not stop these. They report success and do nothing, so a test can go on. */
static const char ignored[] = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes "
                              "futimesat utimensat sync syncfs";

/* libc tries these and falls back on an older call. */
static const char absent[] = "clone3 openat2";

static const char *const path_calls[] = {
#define PATH_CALL(name, ...) #name,
#include "protocol/syscalls.def"
#undef PATH_CALL
};

#define NOT_OWN SCMP_A5(SCMP_CMP_NE, OWN_CALL_MARK, 0)
#define INT_IS(argument, value) SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, value)

/* Adds a rule for each of the calls named; `conditions` must all hold. */
static void add(scmp_filter_ctx filter, uint32_t action, const char *names,
                const struct scmp_arg_cmp *conditions, unsigned count) {
  for (size_t size = 0; (size = strcspn(names, " ")) > 0; names += size + (names[size] == ' ')) {
    char *name = xmemdup(names, size);
    int error = seccomp_rule_add_array(filter, action, seccomp_syscall_resolve_name(name), count,
                                       conditions);
    if (error) die("libseccomp refuses a rule for %s: %s", name, strerror(-error));
    free(name);
  }
}

#define ADD_IF(filter, action, names, ...)                                                         \
  add(filter, action, names, (struct scmp_arg_cmp[]){__VA_ARGS__},                                 \
      sizeof((struct scmp_arg_cmp[]){__VA_ARGS__}) / sizeof(struct scmp_arg_cmp))

static void allow_undoable(scmp_filter_ctx filter) {
  add(filter, SCMP_ACT_ALLOW, undoable, NULL, 0);
  for (size_t i = 0; i < COUNT_OF(path_calls); i++)
    add(filter, SCMP_ACT_ALLOW, path_calls[i], NULL, 0);
}

static scmp_filter_ctx forbid_filter(bool landlock) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
  allow_undoable(filter);
  add(filter, SCMP_ACT_ALLOW, self_contained, NULL, 0);
  add(filter, SCMP_ACT_ERRNO(0), ignored, NULL, 0);
  add(filter, SCMP_ACT_ERRNO(ENOSYS), absent, NULL, 0);
  static const int requests[] = {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX};
  for (size_t i = 0; i < COUNT_OF(requests); i++)
    ADD_IF(filter, SCMP_ACT_ALLOW, "ioctl", INT_IS(1, requests[i]));
  /* Not F_SETOWN or F_SETLEASE, which would signal or stall other processes. */
  static const int commands[] = {F_DUPFD,  F_DUPFD_CLOEXEC, F_GETFD,     F_SETFD,
                                 F_GETFL,  F_SETFL,         F_GETLK,     F_SETLK,
                                 F_SETLKW, F_OFD_SETLK,     F_OFD_SETLKW};
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    ADD_IF(filter, SCMP_ACT_ALLOW, "fcntl", INT_IS(1, commands[i]));
  ADD_IF(filter, SCMP_ACT_ALLOW, "prlimit64 sched_setaffinity", INT_IS(0, 0));
  /* Not a datagram pair, which can send to any address. */
  static const int types[] = {SOCK_STREAM, SOCK_SEQPACKET};
  for (size_t i = 0; i < COUNT_OF(types); i++)
    ADD_IF(filter, SCMP_ACT_ALLOW, "socketpair", INT_IS(0, AF_UNIX),
           SCMP_A1(SCMP_CMP_MASKED_EQ, 0xf, types[i]));
  /* LeakSanitizer needs it, and Landlock keeps it within the test's own processes. */
  if (landlock) add(filter, SCMP_ACT_ALLOW, "ptrace", NULL, 0);
  return filter;
}

static scmp_filter_ctx trap_filter(void) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  for (size_t i = 0; i < COUNT_OF(path_calls); i++) {
    if (strcmp(path_calls[i], "newfstatat") == 0) /* also libc's fstat, which has no path */
      ADD_IF(filter, SCMP_ACT_TRAP, path_calls[i], NOT_OWN,
             SCMP_A3(SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, 0));
    else
      ADD_IF(filter, SCMP_ACT_TRAP, path_calls[i], NOT_OWN);
  }
  ADD_IF(filter, SCMP_ACT_TRAP, "rt_sigaction rt_sigprocmask", NOT_OWN, SCMP_A1(SCMP_CMP_NE, 0, 0));
  ADD_IF(filter, SCMP_ACT_TRAP,
         "kill tgkill getrandom setsid setpgid execve exit_group close_range", NOT_OWN);
  ADD_IF(filter, SCMP_ACT_TRAP, "close", NOT_OWN, SCMP_A0(SCMP_CMP_GE, FIRST_OWN_FD, 0));
  return filter;
}

static scmp_filter_ctx in_place_filter(void) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);
  allow_undoable(filter);
  add(filter, SCMP_ACT_ALLOW, ignored, NULL, 0);
  add(filter, SCMP_ACT_ALLOW, "ioctl kill", NULL, 0);
  ADD_IF(filter, SCMP_ACT_ALLOW,
         "fcntl dup2 dup3 close_range memfd_create waitid mmap munmap mprotect madvise "
         "sched_setaffinity",
         SCMP_A5(SCMP_CMP_EQ, OWN_CALL_MARK, 0));
  static const int commands[] = {F_GETFD, F_SETFD, F_GETFL};
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    ADD_IF(filter, SCMP_ACT_ALLOW, "fcntl", INT_IS(1, commands[i]));
  ADD_IF(filter, SCMP_ACT_ALLOW, "close", SCMP_A0(SCMP_CMP_GT, 2, 0));
  return filter;
}

static void export(scmp_filter_ctx context, struct filter *filter) {
  int fd = memfd_create("filter", MFD_CLOEXEC);
  seccomp_attr_set(context, SCMP_FLTATR_CTL_OPTIMIZE, 2);
  int error = seccomp_export_bpf(context, fd);
  ssize_t size = pread(fd, filter->code, sizeof filter->code, 0);
  if (error || size <= 0 || size == sizeof filter->code)
    die("libseccomp cannot compile a filter: %s", strerror(error ? -error : E2BIG));
  filter->length = size / sizeof *filter->code;
  close(fd);
  seccomp_release(context);
}

int landlock_version(void) {
  long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  return version > 0 ? (int)version : 0;
}

/* Level 2 means that the seccomp system call takes filters. */
static bool has_seccomp(void) { return seccomp_api_get() >= 2; }

char *seccomp_filters_prepare(struct setup *setup, bool unconfined) {
  bool seccomp = has_seccomp();
  setup->landlock = landlock_version() > 0;
  if (!unconfined && (!seccomp || !setup->landlock))
    return xformat("this kernel or container offers no %s, so changed inputs could do harm. Use "
                   "Linux 5.13 or later with Landlock and seccomp allowed; or, on a machine that "
                   "may be damaged, pass --unconfined",
                   seccomp           ? "Landlock"
                   : setup->landlock ? "seccomp"
                                     : "Landlock and no seccomp");
  if (!seccomp) return NULL;
  export(forbid_filter(setup->landlock), &setup->filters[FILTER_FORBID]);
  export(trap_filter(), &setup->filters[FILTER_TRAP]);
  export(in_place_filter(), &setup->filters[FILTER_IN_PLACE]);
  return NULL;
}
