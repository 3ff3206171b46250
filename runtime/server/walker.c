#include "runtime/server/walker.h"

#include "protocol/message.h"
#include "runtime/boundary/boundary.h"
#include "runtime/export.h"
#include "runtime/modules.h"
#include "runtime/raw.h"
#include "runtime/server/confine.h"
#include "runtime/server/descriptors.h"
#include "runtime/server/layers.h"
#include "runtime/server/run.h"
#include "runtime/server/runner.h"
#include "runtime/server/server.h"
#include "runtime/trace/tracer.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/single_threaded.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

const struct setup *walker_setup;
static int engine = -1;

/* Returns the socket on which the reply will come. */
static int ask(const struct question *question, const struct iovec *parts, int part_count) {
  int sockets[2] = {-1, -1};
  RAW(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets);
  int payload = (int)RAW(memfd_create, "payload", MFD_CLOEXEC);
  RAW(writev, payload, parts, part_count);
  bool sent = message_send(engine, question, sizeof *question, (int[]){sockets[1], payload}, 2);
  if (!sent && errno == EPIPE) raw_exit(0); /* the engine has all that it wants */
  RAW(close, sockets[1]);
  RAW(close, payload);
  return raw_keep(sockets[0]);
}

static struct iovec string_part(const char *text) {
  return (struct iovec){(void *)(text ? text : ""), text ? strlen(text) + 1 : 1};
}

void walker_fail(const char *operation, int error) {
  struct iovec parts[] = {
      {(void *)operation, strlen(operation)}, {": ", 2}, string_part(strerrordesc_np(error))};
  ask(&(struct question){.kind = QUESTION_FAILURE}, parts, 3);
  raw_exit(126);
}

static void number_module(struct module *module) {
  if (runner_is_running()) return;
  struct module_header header;
  struct iovec parts[MODULE_PARTS];
  module_describe(module, &header, parts);
  int socket = ask(&(struct question){.kind = QUESTION_MODULE}, parts, MODULE_PARTS);
  struct order order;
  if (message_receive(socket, &order, sizeof order, NULL, 0)) module->first_site = order.first_site;
  RAW(close, socket);
}

void walker_start(int socket) {
  static struct setup setup;
  engine = raw_keep(socket);
  RAW(prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (!message_receive(engine, &setup, sizeof setup, NULL, 0) || setup.version != PROTOCOL_VERSION)
    walker_fail("it was built with another release of symtest; rebuild it", EPROTO);
  walker_setup = &setup;
  /* Until now, standard error showed the engine why a program did not start. */
  RAW(dup2, 1, 2);
  if (setup.traced && !tracer_init()) walker_fail("reserving shadow memory", errno);
  layers_start(&setup);
  confine_process(&setup);
  void *volatile first = malloc(1); /* so that not every runner has to set the heap up */
  free(first);
  runner_remember_handlers();
  modules_enable(number_module);
  boundary_enable();
}

EXPORTED time_t time(time_t *result) {
  struct timespec now = {0};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  now.tv_sec += walker_setup ? walker_setup->clock_shift_s : 0;
  if (result) *result = now.tv_sec;
  return now.tv_sec;
}

static bool has_other_threads(void) {
  struct stat tasks = {0};
  return !__libc_single_threaded && RAW(stat, "/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3;
}

/* An origin's life. Returns only in a runner. */
static const struct candidate *stay_parked(int socket, struct input_shape shape) {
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
      return server_serve(fds, shape);
    }
    for (int i = 0; i < SERVE_DESCRIPTORS; i++)
      RAW(close, fds[i]);
  }
}

/* Returns only in a runner. An origin is a grandchild, so that the test never waits for it. */
static const struct candidate *obey_in_child(enum order_kind order, int socket,
                                             int fds[SERVE_DESCRIPTORS], struct input_shape shape) {
  RAW(close, engine);
  RAW(rt_sigprocmask, SIG_SETMASK, &(uint64_t){UINT64_MAX}, &runner_signal_mask, sizeof(uint64_t));
  if (order == ORDER_SERVE) {
    fds[SERVE_SOCKET] = socket;
    return server_serve(fds, shape);
  }
  layers_branch();
  descriptors_freeze();
  if (_Fork() != 0) raw_exit(0);
  return stay_parked(socket, shape);
}

const struct candidate *run_offer(const struct offer *offer) {
  if (!walker_setup) return NULL;
  if (runner_is_running()) return runner_offer_late(offer);
  int saved_errno = errno;
  struct question question = {.kind = QUESTION_INPUT,
                              .line = offer->line,
                              .key = offer->key,
                              .size = offer->size,
                              .shape = offer->shape,
                              .threaded = has_other_threads()};
  struct iovec parts[] = {{(void *)offer->bytes, offer->size},
                          string_part(offer->file),
                          string_part(offer->function),
                          string_part(offer->refusal)};
  int socket = ask(&question, parts, 4), fds[SERVE_DESCRIPTORS];
  const struct candidate *candidate = NULL;
  struct order order;
  pid_t child = -1;
  if (message_receive(socket, &order, sizeof order, fds + 1, SERVE_DESCRIPTORS - 1))
    child = _Fork();
  if (child == 0) {
    candidate = obey_in_child(order.kind, socket, fds, offer->shape);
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
