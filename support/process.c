#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_BYTES = 1 << 28 };

static atomic_bool interrupted, ignoring;

static struct running *listed;

void process_list_in(struct running *running) { listed = running; }

/* Replaces `old` by `target` in the list of running commands. 0 is an unused slot. */
static void relist(int old, int target) {
  for (size_t i = 0; listed && i < COUNT_OF(listed->targets); i++)
    if (atomic_compare_exchange_strong(&listed->targets[i], &(int){old}, target)) return;
}

void process_interrupt(void) { interrupted = true; }
void process_ignore_interrupts(void) { ignoring = true; }
bool process_signalled(void) { return interrupted && !ignoring; }
bool process_interrupted(void) { return process_signalled() || deadline_passed(); }

static bool names_variable(char *const *list, const char *variable) {
  size_t size = strcspn(variable, "=");
  for (; list && *list; list++)
    if (strcspn(*list, "=") == size && memcmp(*list, variable, size) == 0) return true;
  return false;
}

strings_t environment_with(char *const *base, char *const *changes) {
  strings_t list = {0};
  VEC_RESERVE(&list, 1);
  list.items[0] = NULL;
  for (; *base; base++)
    if (!names_variable(changes, *base)) strings_add(&list, *base);
  for (; changes && *changes; changes++)
    if (strchr(*changes, '=')) strings_add(&list, *changes);
  return list;
}

/* A descriptor to read the bytes from. A file, unlike a pipe, needs no one to keep it filled. */
static int open_feed(const struct bytes *feed) {
  if (!feed) return open("/dev/null", O_RDONLY | O_CLOEXEC);
  int fd = memfd_create("feed", MFD_CLOEXEC);
  if (fd < 0 || pwrite(fd, feed->data, feed->size, 0) != (ssize_t)feed->size)
    die("cannot hold a program's input in memory: %s", strerror(errno));
  return fd;
}

/* A program that lists its commands ends them itself. A signal to its group must not, or gcovr
 * would die while the reports are being written. */
static bool has_own_group(const struct command *command) { return command->timeout_ms || listed; }

/* Returns an errno value, or 0. A descriptor of -1 is left as ours. */
static int spawn(const struct command *command, const int streams[3], pid_t *pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; fd++)
    if (streams[fd] >= 0) posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
  if (command->directory) posix_spawn_file_actions_addchdir_np(&actions, command->directory);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (has_own_group(command)) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  strings_t environment = environment_with(environ, command->environment);
  int error =
      posix_spawnp(pid, command->argv[0], &actions, &attributes, command->argv, environment.items);
  strings_free(&environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

static void read_some(struct pollfd *pipe, struct bytes *sink) {
  char block[1 << 16];
  ssize_t size = read(pipe->fd, block, sizeof block);
  if (size > 0 && sink && sink->size < MAX_OUTPUT_BYTES) bytes_append(sink, block, size);
  if (size == 0 || (size < 0 && errno != EINTR)) pipe->fd = -1;
}

/* Collects output until the process has ended and the pipes are empty; a descendant that keeps
 * them open is not waited for. False if the time ran out. */
static bool collect(const struct command *command, pid_t pid, int output, int errors) {
  int process = (int)syscall(SYS_pidfd_open, pid, 0);
  struct pollfd watched[] = {{output, POLLIN, 0}, {errors, POLLIN, 0}, {process, POLLIN, 0}};
  double deadline = clock_seconds() + command->timeout_ms * 1e-3;
  bool late = false;
  while (!(late = command->timeout_ms ? process_interrupted() || clock_seconds() > deadline
                                      : deadline_passed())) {
    siginfo_t ended = {0};
    if (waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0) break;
    if (poll(watched, COUNT_OF(watched), ended.si_pid ? 0 : 20) < 0) continue;
    if (watched[0].revents) read_some(&watched[0], command->output);
    if (watched[0].revents && command->watch) command->watch(command->output);
    if (watched[1].revents) read_some(&watched[1], command->errors);
    if (ended.si_pid && !watched[0].revents && !watched[1].revents) break;
  }
  if (process >= 0) close(process);
  return !late;
}

static void close_all(const int *fds, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (fds[i] >= 0) close(fds[i]);
}

int process_run(const struct command *command) {
  int output[2] = {-1, -1}, errors[2] = {-1, -1};
  bool joined = command->errors && command->errors == command->output;
  if ((command->output && pipe2(output, O_CLOEXEC) != 0) ||
      (command->errors && !joined && pipe2(errors, O_CLOEXEC) != 0))
    die("cannot make a pipe: %s", strerror(errno));
  int feed = open_feed(command->feed), status = 0;
  pid_t pid = 0;
  int error = spawn(command, (int[]){feed, output[1], joined ? output[1] : errors[1]}, &pid);
  close_all((int[]){feed, output[1], errors[1]}, 3);
  int target = has_own_group(command) ? -pid : pid;
  if (!error) relist(0, target);
  bool in_time = error || collect(command, pid, output[0], errors[0]);
  close_all((int[]){output[0], errors[0]}, 2);
  errno = error;
  if (error) return PROCESS_NOT_STARTED;
  if (command->timeout_ms || !in_time) kill(target, SIGKILL);
  relist(target, 0);
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
    continue;
  if (!in_time) return PROCESS_TIMED_OUT;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
