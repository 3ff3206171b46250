#include "runtime/server/connection.h"

#include "protocol/message.h"
#include "runtime/base/raw.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

const struct setup *connection_setup;
static int engine = -1;

void connection_open(int socket) {
  static struct setup setup;
  engine = raw_keep(socket);
  RAW(prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (!message_receive(engine, &setup, sizeof setup, NULL, 0) || setup.version != PROTOCOL_VERSION)
    connection_refuse_release();
  connection_setup = &setup;
}

void connection_close(void) { RAW(close, engine); }

void connection_move(int socket) { engine = socket; }

int connection_ask(const struct question *question, const struct iovec *parts, int part_count) {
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

void connection_fail(const char *operation, int error) {
  struct iovec parts[] = {
      {(void *)operation, strlen(operation)}, {": ", 2}, string_part(strerrordesc_np(error))};
  connection_ask(&(struct question){.kind = QUESTION_FAILURE}, parts, 3);
  raw_exit(126);
}

void connection_refuse_release(void) {
  connection_fail("it was built with another release of symtest; rebuild it", EPROTO);
}
