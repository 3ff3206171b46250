#include "runtime/server/trap.h"

#include "protocol/variant_note.h"
#include "runtime/base/export.h"
#include "runtime/base/paths.h"
#include "runtime/base/raw.h"
#include "runtime/server/candidate_file.h"
#include "runtime/server/memory_files.h"
#include "runtime/server/overlay.h"
#include "runtime/server/process_inputs.h"
#include "runtime/server/runner.h"
#include "runtime/server/signals.h"
#include "runtime/server/undo.h"
#include "runtime/trace/tracer.h"
#include "support/rng.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/wait.h>

enum { CODE_SECCOMP = 1, USE_OPEN = -1 };

struct path_argument {
  int8_t directory, path, use;
};

static const struct path_call {
  int number;
  struct path_argument paths[2];
} path_calls[] = {
#define PATH_CALL(name, directory, path, use, directory2, path2, use2)                             \
  {SYS_##name, {{directory, path, USE_##use}, {directory2, path2, USE_##use2}}},
#include "protocol/syscalls.def"
#undef PATH_CALL
};

static bool unfiltered;
static struct dl_find_object loader; /* the libraries that it reads are no inputs */
static THREAD_LOCAL bool in_loader;

static enum use use_of_flags(long flags) {
  if (flags & O_CREAT) return (flags & (O_TRUNC | O_EXCL)) == O_TRUNC ? USE_REPLACE : USE_CREATE;
  return (flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC ? USE_WRITE : USE_READ;
}

static void freeze_path(const char *path, enum use use) {
  if (use <= USE_READ)
    tracer_freeze_read_path(path);
  else
    tracer_freeze(path, FREEZE_PATH);
}

/* One path of a call, and where it is redirected to. */
struct route {
  char absolute[PATH_MAX], place[PATH_MAX];
  const char *name; /* as the test knows it */
  enum use use;
  bool to_link; /* to a link in /proc, which stands for the input or another file in memory */
};

enum { CALL_IS_DONE = 1 };

static _Noreturn void leave_file_to_fork(void) {
  memory_files_give_up();
  runner_finish(OUTCOME_NEEDS_FORK, 0);
}

/* Routes a use of a file that is in memory, or is to be. Returns as reroute does, and leaves
 * `*path` null for any other file. */
static long route_to_memory(long number, const struct route *route, const char **path) {
  enum memory_file_state state = memory_files_find(route->name, path);
  bool opens = number == SYS_open || number == SYS_openat || number == SYS_creat;
  if (route->use == USE_REPLACE) {
    *path = memory_files_create(route->name);
    if (!*path && state != MEMORY_FILE_NONE) leave_file_to_fork();
    return 0;
  }
  if (state == MEMORY_FILE_NONE) return 0;
  if (state == MEMORY_FILE_UNLINKED && route->use != USE_CREATE) return -ENOENT;
  if (number == SYS_unlink) {
    memory_files_unlink(route->name);
    return CALL_IS_DONE;
  }
  bool follows_links = opens || route->use == USE_READ || number == SYS_access;
  if (state == MEMORY_FILE_UNLINKED || !follows_links) leave_file_to_fork();
  return 0;
}

/* Rewrites one path among the arguments. Returns 0, CALL_IS_DONE or a negative errno value. */
static long reroute(long number, struct path_argument which, long arguments[static 5],
                    struct route *route) {
  const char *path = (const char *)arguments[which.path];
  long flags = which.use == USE_OPEN ? arguments[which.path + 1] : O_TRUNC;
  route->name = NULL;
  route->use = which.use == USE_OPEN ? use_of_flags(flags) : (enum use)which.use;
  route->to_link = false;
  if (!path || !*path) return route->use > USE_READ ? -ENOENT : 0;
  freeze_path(path, route->use);
  int directory = which.directory < 0 ? AT_FDCWD : (int)arguments[which.directory];
  if (!paths_absolute(directory, path, route->absolute)) return -ENAMETOOLONG;
  route->name = overlay_outside_name(route->absolute);

  bool reads = route->use == USE_READ || (!(flags & (O_TRUNC | O_EXCL)) && flags & O_RDWR);
  if (!reads && route->use != USE_NAME) process_inputs_replacing(route->name);
  const char *in_memory = NULL;
  long result = route_to_memory(number, route, &in_memory);
  if (in_memory) {
    route->to_link = true;
    arguments[which.path] = (long)in_memory;
    return result;
  }
  int moved = overlay_place(route->name, reads ? USE_READ : route->use, route->place);
  const char *input = NULL;
  if (reads && moved >= 0 && !in_loader && flags != VARIANT_NOTE_OPEN_FLAGS)
    input = process_inputs_reading(route->name, moved ? route->place : route->name);
  if (reads && !input && route->use != USE_READ)
    moved = overlay_place(route->name, route->use, route->place);
  route->to_link = input;
  if (input || moved > 0) arguments[which.path] = (long)(input ? input : route->place);
  return moved < 0 ? moved : 0;
}

/* Makes the call follow a link in /proc. */
static long call_on_link(long number, long arguments[static 5]) {
  int fd =
      number == SYS_openat ? candidate_file_open((const char *)arguments[1], arguments[2]) : -1;
  if (fd >= 0) return fd;
  if (number == SYS_open) arguments[1] &= ~O_NOFOLLOW;
  if (number == SYS_openat) arguments[2] &= ~O_NOFOLLOW;
  if (number == SYS_statx) arguments[2] &= ~AT_SYMLINK_NOFOLLOW;
  if (number == SYS_newfstatat) arguments[3] &= ~AT_SYMLINK_NOFOLLOW;
  return raw_call(number == SYS_lstat ? SYS_stat : number, arguments);
}

static __attribute__((noinline)) long call_with_paths(const struct path_call *call, int which,
                                                      long arguments[static 5]) {
  struct route route;
  long given = arguments[call->paths[which].path];
  long result = reroute(call->number, call->paths[which], arguments, &route);
  if (result == 0 && which == 0 && call->paths[1].path >= 0)
    result = call_with_paths(call, 1, arguments);
  else if (result == 0)
    result =
        route.to_link ? call_on_link(call->number, arguments) : raw_call(call->number, arguments);
  else if (result == CALL_IS_DONE)
    return 0;
  arguments[call->paths[which].path] = given;
  if (result >= 0 && route.name && route.use == USE_REMOVE) overlay_hide(route.name);
  if (call->paths[0].use == USE_OPEN || call->number == SYS_creat) undo_note_open();
  return result;
}

const char *trap_path_to_open(int directory, const char *path, int flags) {
  char absolute[PATH_MAX];
  if (!unfiltered || !path) return path;
  freeze_path(path, use_of_flags(flags));
  if (use_of_flags(flags) != USE_READ || !paths_absolute(directory, path, absolute)) return path;
  const char *input = process_inputs_reading(absolute, absolute);
  return input ? input : path;
}

static void refuse_in_place(void) {
  if (runner_is_in_place()) runner_finish(OUTCOME_NEEDS_FORK, 0);
}

static long change_action(int signal, const struct kernel_sigaction *action, void *old) {
  struct kernel_sigaction wanted = *action;
  long result = RAW(rt_sigaction, signal, NULL, old, sizeof wanted.mask);
  if (result < 0 || signal == SIGSYS || runner_owns_signal(signal)) return result;
  if (signal == SIGKILL || signal == SIGSTOP) return -EINVAL;
  refuse_in_place();
  signals_set_action(signal, wanted);
  return 0;
}

/* `mask` is the one that the kernel puts in force when the handler returns. */
static long change_mask(long how, const uint64_t *set, uint64_t *old, uint64_t *mask) {
  if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return -EINVAL;
  uint64_t before = *mask;
  *mask = how == SIG_BLOCK ? before | *set : how == SIG_UNBLOCK ? before & ~*set : *set;
  *mask &= ~SIGNAL_BIT(SIGSYS);
  if (*mask != before) undo_note_signal_mask();
  if (old) *old = before;
  return 0;
}

static long send_signal(long number, const long arguments[static 5]) {
  pid_t pid = (pid_t)arguments[0];
  siginfo_t child;
  bool is_own = pid == RAW(getpid) ||
                (pid > 0 && RAW(waitid, P_PID, pid, &child, WEXITED | WNOHANG | WNOWAIT) == 0);
  if (!is_own) return -EPERM;
  if (!runner_owns_signal((int)arguments[number == SYS_tgkill ? 2 : 1])) refuse_in_place();
  return raw_call(number, arguments);
}

static long change_mapping(long number, const long arguments[static 5]) {
  long result = -ENOSYS;
  if (!undo_mapping_call(number, arguments, &result)) refuse_in_place();
  return result;
}

static long close_range_of_test(const long arguments[static 5]) {
  refuse_in_place();
  unsigned first = arguments[0], last = arguments[1];
  if (first >= FIRST_OWN_FD) return 0;
  return RAW(close_range, first, last < FIRST_OWN_FD ? last : FIRST_OWN_FD - 1, arguments[2]);
}

/* The same bytes in every process, so that hash salts and temporary names repeat. */
static long fill_random(uint8_t *bytes, long size) {
  static struct rng rng;
  for (long i = 0; i < size; i++)
    bytes[i] = (uint8_t)rng_next(&rng);
  return size;
}

static long handle(long number, long arguments[static 5], ucontext_t *context) {
  if (number == SYS_chdir) refuse_in_place();
  for (size_t i = 0; i < sizeof path_calls / sizeof *path_calls; i++)
    if (path_calls[i].number == number) return call_with_paths(&path_calls[i], 0, arguments);
  switch (number) {
  case SYS_rt_sigaction:
    return change_action((int)arguments[0], (void *)arguments[1], (void *)arguments[2]);
  case SYS_rt_sigprocmask:
    return change_mask((int)arguments[0], (void *)arguments[1], (void *)arguments[2],
                       (uint64_t *)&context->uc_sigmask);
  case SYS_kill:
  case SYS_tgkill:
    return send_signal(number, arguments);
  case SYS_mmap:
  case SYS_munmap:
  case SYS_mprotect:
    return change_mapping(number, arguments);
  case SYS_close: /* a test that closes every descriptor must leave the runtime's */
    if ((unsigned)arguments[0] < FIRST_OWN_FD) refuse_in_place();
    return -EBADF;
  case SYS_close_range:
    return close_range_of_test(arguments);
  case SYS_getrandom:
    return fill_random((uint8_t *)arguments[0], arguments[1]);
  case SYS_setsid: /* a run is ended by its process group, so it may not leave that */
  case SYS_setpgid:
    return 0;
  case SYS_execve:
    tracer_freeze((const char *)arguments[0], FREEZE_COMMAND);
    return -EACCES;
  case SYS_exit_group:
    if (runner_is_running()) runner_finish(OUTCOME_EXITED, (int)arguments[0]);
    raw_exit((int)arguments[0]);
  default:
    refuse_in_place();
    return -ENOSYS;
  }
}

static void on_trap(int signal, siginfo_t *info, void *context) {
  (void)signal;
  if (info->si_code == SI_TIMER) runner_check_cost();
  if (info->si_code != CODE_SECCOMP) return;
  long arguments[5];
  arch_syscall_arguments(context, arguments);
  int saved_errno = errno;
  in_loader =
      info->si_call_addr >= loader.dlfo_map_start && info->si_call_addr < loader.dlfo_map_end;
  arch_set_syscall_result(context, handle(info->si_syscall, arguments, context));
  errno = saved_errno;
}

void trap_start(bool filtered) {
  unfiltered = !filtered;
  _dl_find_object((void *)getauxval(AT_BASE), &loader);
  signals_init(on_trap);
  RAW(rt_sigprocmask, SIG_SETMASK, &(uint64_t){0}, NULL, sizeof(uint64_t));
}
