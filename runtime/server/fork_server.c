#include "runtime/server/fork_server.h"

#include "runtime/base/raw.h"
#include "runtime/server/affinity.h"
#include "runtime/server/connection.h"
#include "runtime/server/descriptors.h"
#include "runtime/server/memory_files.h"
#include "runtime/server/overlay.h"
#include "runtime/server/runner.h"
#include "support/tuning.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A runner, as its fork server sees it. `link` carries a byte for each batch of one that runs in
 * place.
 */
struct child {
  pid_t pid;
  int link;
};

struct limits {
  uint32_t cpu_ms, wait_ms, memory_mb;
};

struct server {
  int socket, child_signals;
  struct control *control;
  struct child in_place, forked;
};

static uint64_t cpu_ms(pid_t pid) {
  clockid_t clock = 0;
  return clock_getcpuclockid(pid, &clock) == 0 ? raw_nanoseconds(clock) / 1000000 : 0;
}

struct usage {
  uint64_t resident_mb;
  bool asleep;
};

static struct usage usage_of(pid_t pid) {
  enum { STATE_TO_RESIDENT = 21 }; /* fields of /proc/PID/stat */
  char path[48] = "/proc/", fields[512] = "";
  text_add_number(path, sizeof path, pid);
  text_add(path, sizeof path, "/stat");
  const char *field = fields + raw_read_file(path, fields, sizeof fields);
  while (field > fields && field[-1] != ')')
    field--;
  if (field <= fields) return (struct usage){0};
  char state = *++field;
  for (int spaces = 0; *field && spaces < STATE_TO_RESIDENT; field++)
    spaces += *field == ' ';
  return (struct usage){text_take_number(&field) >> 8, state != 'R' && state != 'D'};
}

/* Kills the runner and all that it started, and returns its wait status. */
static int end_child(struct child *child) {
  int status = 0;
  if (!child->pid) return 0;
  if (RAW(kill, -child->pid, SIGKILL) != 0)
    RAW(kill, child->pid, SIGKILL); /* it has no group yet */
  RAW(wait4, child->pid, &status, 0);
  if (child->link >= 0) RAW(close, child->link);
  *child = (struct child){0};
  return status;
}

static _Noreturn void stop_serving(struct server *server) {
  end_child(&server->in_place);
  end_child(&server->forked);
  overlay_discard();
  raw_exit(0);
}

static bool has_exited(pid_t pid) {
  siginfo_t info = {0};
  return RAW(waitid, P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

/* The outcome of a run that passed a limit, or one of these. */
enum ending { BATCH_DONE = OUTCOME_COUNT, CHILD_EXITED };

static int watch(struct server *server, const struct child *child, struct limits limits) {
  struct pollfd watched[] = {
      {server->child_signals, POLLIN, 0}, {child->link, POLLIN, 0}, {server->socket, 0, 0}};
  uint64_t cpu_start = 0, last_cpu = 0, waited_ms = 0;
  uint32_t run = UINT32_MAX;
  for (char byte = 0;;) {
    RAW(poll, watched, 3, RUNTIME_WATCH_TICK_MS);
    if (watched[2].revents) stop_serving(server);
    if (watched[1].revents && RAW(read, child->link, &byte, 1) == 1) return BATCH_DONE;
    if (watched[1].revents) watched[1].fd = -1;
    if (watched[0].revents)
      RAW(read, server->child_signals, &(struct signalfd_siginfo){0},
          sizeof(struct signalfd_siginfo));
    if (has_exited(child->pid)) return CHILD_EXITED;
    if (watched[0].revents) continue; /* for another child, or a stop; no time has passed */
    struct usage usage = usage_of(child->pid);
    uint64_t cpu = cpu_ms(child->pid);
    uint32_t next = server->control->next;
    if (run == UINT32_MAX || (next > run && next < server->control->batch.count))
      run = next, cpu_start = cpu, waited_ms = 0;
    if (usage.asleep && cpu == last_cpu) waited_ms += RUNTIME_WATCH_TICK_MS;
    last_cpu = cpu;
    if (usage.resident_mb > limits.memory_mb) return OUTCOME_TOO_BIG;
    if (cpu - cpu_start > limits.cpu_ms) return OUTCOME_TOO_SLOW;
    if (waited_ms > limits.wait_ms) return OUTCOME_STUCK;
  }
}

/* Waits until the runner has done all that it will, and returns the next run to do. */
static uint32_t await_runs(struct server *server, struct child *child, uint32_t first) {
  const struct batch *batch = &server->control->batch;
  int ending =
      watch(server, child,
            (struct limits){batch->cpu_limit_ms, batch->wait_limit_ms, batch->memory_limit_mb});
  if (ending == BATCH_DONE) return batch->count;
  if (ending != CHILD_EXITED && batch->flags & BATCH_ABORT_AT_LIMIT) {
    RAW(tgkill, child->pid, child->pid, SIGABRT);
    watch(server, child,
          (struct limits){RUNTIME_ABORT_GRACE_MS, RUNTIME_ABORT_GRACE_MS, UINT32_MAX});
  }
  bool was_forked = child == &server->forked;
  int status = end_child(child);
  uint32_t next = server->control->next;
  bool finished = ending == CHILD_EXITED && status == 0 && next > first;
  if (was_forked && finished) return first + 1;
  uint32_t run = was_forked || next < first || next >= batch->count ? first : next;
  struct run_result result = {.outcome = OUTCOME_LOST};
  if (ending != CHILD_EXITED)
    result.outcome = ending;
  else if (WIFSIGNALED(status))
    result = (struct run_result){.outcome = OUTCOME_FAULT, .status = WTERMSIG(status)};
  server->control->results[run] = result;
  if (ending != CHILD_EXITED) server->control->spent += KILLED_RUN_COST;
  return run + 1;
}

/* True in the new runner, whose end of the link is then child->link. */
static bool fork_child(struct server *server, struct child *child) {
  int links[2] = {-1, -1};
  if (child == &server->in_place) RAW(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, links);
  pid_t pid = _Fork();
  if (pid < 0) stop_serving(server);
  if (links[0] >= 0) RAW(close, links[pid != 0]);
  child->link = raw_keep(links[pid == 0]);
  if (pid == 0) {
    RAW(close, server->socket);
    return true;
  }
  child->pid = pid;
  return false;
}

const struct candidate *fork_server_serve(int fds[SERVE_DESCRIPTORS], struct input_shape shape) {
  for (int i = 0; i < SERVE_DESCRIPTORS; i++)
    fds[i] = raw_keep(fds[i]);
  struct control *control =
      mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fds[SERVE_CONTROL], 0);
  if (control == MAP_FAILED) raw_exit(1);
  RAW(mprotect, control, offsetof(struct control, next), PROT_READ);
  RAW(close, fds[SERVE_CONTROL]);
  connection_move(fds[SERVE_MODULES]);
  descriptors_freeze();
  memory_files_prepare();
  overlay_share();
  affinity_remember();
  runner_prepare(control, shape, fds[SERVE_REPORT], fds[SERVE_STDERR]);

  struct server server = {
      .socket = fds[SERVE_SOCKET], .child_signals = raw_child_signals(), .control = control};
  int32_t core = -1;
  for (char byte = 0; RAW(read, server.socket, &byte, 1) == 1;) {
    const struct batch *batch = &control->batch;
    if (batch->core != core) affinity_follow(core = batch->core);
    struct child *child = batch->flags & BATCH_IN_PLACE ? &server.in_place : &server.forked;
    for (uint32_t run = 0; run < batch->count && control->spent <= batch->budget;
         run = await_runs(&server, child, run)) {
      control->next = run;
      if (child->pid)
        RAW(write, child->link, &byte, 1);
      else if (fork_child(&server, child))
        return runner_start(child->link);
    }
    RAW(write, server.socket, &byte, 1);
  }
  stop_serving(&server);
}
