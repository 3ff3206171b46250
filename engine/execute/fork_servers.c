#include "engine/execute/fork_servers.h"

#include "engine/execute/children.h"
#include "engine/execute/questions.h"
#include "protocol/message.h"
#include "support/deadline.h"
#include "support/process.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static void make_sockets(int sockets[2]) {
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
    die("cannot make a socket for a test program: %s", strerror(errno));
}

void fork_servers_open(struct fork_servers *servers, const struct sandbox *sandbox) {
  servers->sandbox = sandbox;
  int sockets[2];
  make_sockets(sockets);
  servers->questions = sockets[0];
  servers->fds[SERVE_MODULES] = sockets[1];
  for (int i = SERVE_CONTROL; i < SERVE_DESCRIPTORS; i++)
    servers->fds[i] = memfd_create("symtest", MFD_CLOEXEC);
}

void fork_servers_close(struct fork_servers *servers) {
  for (size_t i = 0; i < FORK_SERVERS_PER_THREAD; i++)
    fork_server_close(&servers->all[i]);
  for (int i = SERVE_MODULES; i < SERVE_DESCRIPTORS; i++)
    close(servers->fds[i]);
  close(servers->questions);
}

void fork_server_close(struct fork_server *server) {
  if (server->target) close(server->socket);
  *server = (struct fork_server){0};
}

/* The slot of this server, or else the one used longest ago. */
static struct fork_server *slot_for(struct fork_servers *servers, const struct target *target,
                                    enum mode mode) {
  struct fork_server *oldest = servers->all;
  for (struct fork_server *server = oldest; server < servers->all + FORK_SERVERS_PER_THREAD;
       server++) {
    if (server->target == target && server->mode == mode) return server;
    if (server->last_used < oldest->last_used) oldest = server;
  }
  return oldest;
}

/* Only the sanitizer variant's output is read. */
static size_t descriptors_for(enum mode mode) {
  return mode == MODE_SANITIZER ? SERVE_DESCRIPTORS : SERVE_CONTROL + 1;
}

void fork_servers_adopt(struct fork_servers *servers, struct test_process *process,
                        const struct target *target, enum mode mode) {
  struct fork_server *server = slot_for(servers, target, mode);
  fork_server_close(server);
  int socket =
      test_process_order(process, ORDER_SERVE, servers->fds + 1, descriptors_for(mode) - 1);
  *server = (struct fork_server){target, mode, socket, ++servers->clock};
}

void fork_servers_release(struct fork_servers *servers, const struct target *target,
                          enum mode mode) {
  struct fork_server *server = slot_for(servers, target, mode);
  if (server->target == target && server->mode == mode) fork_server_close(server);
}

/* The fork point sends a byte once it no longer needs the test process, which may then be killed.
 */
int fork_point_create(struct test_process *process) {
  int fork_point = test_process_order(process, ORDER_FORK_POINT, NULL, 0);
  char byte = 0;
  if (poll(&(struct pollfd){fork_point, POLLIN, 0}, 1, FORK_SERVER_PATIENCE_MS) == 1)
    message_receive(fork_point, &byte, 1, NULL, 0);
  return fork_point;
}

/* For a target that keeps no fork point. Returns -1 if the test no longer reaches its input. */
int fork_point_start(const struct fork_servers *servers, const struct target *target,
                     enum mode mode) {
  if (sandbox_is_late(servers->sandbox)) return -1;
  struct test_process *process =
      test_process_start(servers->sandbox, (struct launch){target->input->invocation, .mode = mode,
                                                           .base = target->base});
  const struct announced_input *reached = NULL;
  while ((reached = test_process_next(process)) &&
         reached->key != (target->from_start ? KEY_START : target->input->key))
    continue;
  int fork_point = reached ? fork_point_create(process) : -1;
  test_process_end(process);
  return fork_point;
}

struct fork_server *fork_servers_get(struct fork_servers *servers, const struct target *target,
                                     enum mode mode) {
  struct fork_server *server = slot_for(servers, target, mode);
  if (server->target != target || server->mode != mode) {
    fork_server_close(server);
    children_reap();
    int sockets[2];
    make_sockets(sockets);
    int fork_point = target->fork_points[mode] >= 0 ? target->fork_points[mode]
                                                    : fork_point_start(servers, target, mode);
    servers->fds[SERVE_SOCKET] = sockets[1];
    message_send(fork_point, &(struct order){.kind = ORDER_SERVE}, sizeof(struct order),
                 servers->fds, descriptors_for(mode));
    if (fork_point >= 0 && fork_point != target->fork_points[mode]) close(fork_point);
    close(sockets[1]);
    *server = (struct fork_server){target, mode, sockets[0], 0};
  }
  server->last_used = ++servers->clock;
  return server;
}

static void answer_runner(const struct fork_servers *servers, const struct fork_server *server) {
  struct question question;
  struct bytes payload = {0};
  int reply = -1;
  if (question_receive(servers->questions, &question, &payload, &reply) &&
      question.kind == QUESTION_MODULE && !server->target->base)
    question_number_module(servers->sandbox->sites.of[mode_variant(server->mode)], &payload, reply);
  if (reply >= 0) close(reply);
  bytes_free(&payload);
}

bool fork_server_await(const struct fork_servers *servers, const struct fork_server *server,
                       double patience_ms) {
  double now = clock_seconds(), late = fmax(now, deadline_current()) + LATE_RUN_SECONDS;
  double deadline = fmin(fmin(now + patience_ms / 1e3, late), servers->sandbox->limits.deadline);
  for (double left = 0; (left = deadline - clock_seconds()) > 0;) {
    struct pollfd watched[] = {{servers->questions, POLLIN, 0}, {server->socket, POLLIN, 0}};
    if (poll(watched, COUNT_OF(watched), (int)fmin(left * 1e3 + 1, INT32_MAX)) < 0 &&
        process_interrupted())
      deadline = fmin(deadline, clock_seconds() + FORK_SERVER_PATIENCE_MS / 1e3);
    /* Questions come first, so that none is left for the next server, whose variant may differ. */
    if (watched[0].revents)
      answer_runner(servers, server);
    else if (watched[1].revents)
      return message_receive(server->socket, &(char){0}, 1, NULL, 0);
  }
  return false;
}
