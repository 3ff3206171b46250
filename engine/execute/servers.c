#include "engine/execute/servers.h"

#include "engine/execute/children.h"
#include "protocol/message.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

void servers_open(struct servers *servers, const struct workspace *workspace) {
  servers->workspace = workspace;
  for (int i = SERVE_CONTROL; i < SERVE_DESCRIPTORS; i++)
    servers->fds[i] = memfd_create("symtest", MFD_CLOEXEC);
}

void servers_close(struct servers *servers) {
  for (size_t i = 0; i < MAX_SERVERS; i++)
    server_close(&servers->all[i]);
  for (int i = SERVE_CONTROL; i < SERVE_DESCRIPTORS; i++)
    close(servers->fds[i]);
}

void server_close(struct server *server) {
  if (server->input) close(server->socket);
  *server = (struct server){0};
}

/* The slot of this server, or else the one used longest ago. */
static struct server *slot_for(struct servers *servers, const struct input *input, enum mode mode) {
  struct server *oldest = servers->all;
  for (struct server *server = oldest; server < servers->all + MAX_SERVERS; server++) {
    if (server->input == input && server->mode == mode) return server;
    if (server->last_used < oldest->last_used) oldest = server;
  }
  return oldest;
}

/* Only the sanitizer variant's output is read. */
static size_t descriptors_for(enum mode mode) {
  return mode == MODE_CHECKED ? SERVE_DESCRIPTORS : SERVE_CONTROL + 1;
}

void servers_adopt(struct servers *servers, struct walk *walk, const struct input *input,
                   enum mode mode) {
  struct server *server = slot_for(servers, input, mode);
  server_close(server);
  int socket = walk_order(walk, ORDER_SERVE, servers->fds + 1, descriptors_for(mode) - 1);
  *server = (struct server){input, mode, socket, ++servers->clock};
}

void servers_release(struct servers *servers, const struct input *input, enum mode mode) {
  struct server *server = slot_for(servers, input, mode);
  if (server->input == input && server->mode == mode) server_close(server);
}

/* The origin's word that it is parked says that it no longer needs its walker. */
int servers_park(struct walk *walk) {
  int origin = walk_order(walk, ORDER_FORK_POINT, NULL, 0);
  char byte = 0;
  if (poll(&(struct pollfd){origin, POLLIN, 0}, 1, SERVER_PATIENCE_MS) == 1)
    message_receive(origin, &byte, 1, NULL, 0);
  return origin;
}

/* For an input with no origin of its own. Returns -1 if the program no longer offers it. */
static int walk_to(const struct servers *servers, const struct input *input, enum mode mode) {
  struct walk *walk = walk_start(servers->workspace, input->invocation, mode);
  const struct offered *offered = NULL;
  while ((offered = walk_next(walk)) && offered->key != (input->late ? KEY_START : input->key))
    continue;
  int origin = offered ? servers_park(walk) : -1;
  walk_end(walk);
  return origin;
}

struct server *servers_get(struct servers *servers, const struct input *input, enum mode mode) {
  struct server *server = slot_for(servers, input, mode);
  if (server->input != input || server->mode != mode) {
    server_close(server);
    children_reap();
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
      die("cannot make a socket for a test program: %s", strerror(errno));
    int origin = input->origins[mode] >= 0 ? input->origins[mode] : walk_to(servers, input, mode);
    servers->fds[SERVE_SOCKET] = sockets[1];
    message_send(origin, &(struct order){.kind = ORDER_SERVE}, sizeof(struct order), servers->fds,
                 descriptors_for(mode));
    if (origin >= 0 && origin != input->origins[mode]) close(origin);
    close(sockets[1]);
    *server = (struct server){input, mode, sockets[0], 0};
  }
  server->last_used = ++servers->clock;
  return server;
}
