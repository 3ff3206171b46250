#include "runtime/server/fork_point.h"

#include "protocol/message.h"
#include "runtime/base/raw.h"
#include "runtime/server/connection.h"
#include "runtime/server/descriptors.h"
#include "runtime/server/fork_server.h"
#include "runtime/server/overlay.h"
#include "runtime/server/runner.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_other_threads(void) {
  struct stat tasks = {0};
  return !__libc_single_threaded && RAW(stat, "/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3;
}

/* The fork point's loop, which starts a fork server for each order. Returns only in a runner. */
static const struct candidate *serve_orders(int socket, struct input_shape shape) {
  RAW(setsid);
  RAW(write, socket, "", 1);
  int ended = raw_child_signals();
  for (;;) {
    struct pollfd watched[] = {{socket, POLLIN, 0}, {ended, POLLIN, 0}};
    RAW(poll, watched, 2, -1);
    RAW(read, ended, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo));
    while (RAW(wait4, -1, NULL, WNOHANG) > 0)
      continue;
    if (!watched[0].revents) continue;
    struct order order;
    int fds[SERVE_DESCRIPTORS];
    if (!message_receive(socket, &order, sizeof order, fds, SERVE_DESCRIPTORS)) raw_exit(0);
    if (_Fork() == 0) {
      RAW(close, ended);
      RAW(close, socket);
      return fork_server_serve(fds, shape);
    }
    for (int i = 0; i < SERVE_DESCRIPTORS; i++)
      RAW(close, fds[i]);
  }
}

/* Returns only in a runner. A fork point is a grandchild, so that the test never waits for it. */
static const struct candidate *obey_in_child(enum order_kind order, int socket,
                                             int fds[SERVE_DESCRIPTORS], struct input_shape shape) {
  connection_close();
  RAW(rt_sigprocmask, SIG_SETMASK, &(uint64_t){UINT64_MAX}, &runner_signal_mask, sizeof(uint64_t));
  if (order == ORDER_SERVE) {
    fds[SERVE_SOCKET] = socket;
    return fork_server_serve(fds, shape);
  }
  overlay_branch();
  descriptors_freeze();
  if (_Fork() != 0) raw_exit(0);
  return serve_orders(socket, shape);
}

const struct candidate *fork_point_announce(const struct reached_input *input) {
  if (!connection_setup) return NULL;
  if (runner_is_running()) return runner_reach_late_input(input);
  int saved_errno = errno;
  struct question question = {.kind = QUESTION_INPUT,
                              .line = input->line,
                              .key = input->key,
                              .size = input->size,
                              .shape = input->shape,
                              .threaded = has_other_threads(),
                              .is_no_input = input->is_no_input};
  struct iovec parts[] = {{(void *)input->bytes, input->size},
                          string_part(input->file),
                          string_part(input->function),
                          string_part(input->refusal)};
  int socket = connection_ask(&question, parts, 4), fds[SERVE_DESCRIPTORS];
  const struct candidate *candidate = NULL;
  struct order order;
  pid_t child = -1;
  if (message_receive(socket, &order, sizeof order, fds + 1, SERVE_DESCRIPTORS - 1))
    child = _Fork();
  if (child == 0) {
    candidate = obey_in_child(order.kind, socket, fds, input->shape);
  } else {
    RAW(close, socket);
    for (int i = 1; i < SERVE_DESCRIPTORS; i++)
      RAW(close, fds[i]);
    while (child > 0 && RAW(wait4, child, NULL, 0) == -EINTR)
      continue;
  }
  errno = saved_errno;
  return candidate;
}
