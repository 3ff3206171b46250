/* A test process's connection to the engine. The messages are in protocol/fork_server.h. */
#pragma once

#include "protocol/fork_server.h"

#include <string.h>
#include <sys/uio.h>

/* What the engine asked for; null in a process that the engine does not drive. */
extern const struct setup *connection_setup;

/* Takes over the socket, and reads the set-up from it. */
void connection_open(int socket);
void connection_close(void);

/* In a fork server: from now on questions go to this socket. */
void connection_move(int socket);

/* Sends a question with its payload. Returns the socket on which the reply will come. */
int connection_ask(const struct question *question, const struct iovec *parts, int part_count);

/* A part of a payload: a string with its terminator. Null stands for "". */
static inline struct iovec string_part(const char *text) {
  return (struct iovec){(void *)(text ? text : ""), text ? strlen(text) + 1 : 1};
}

/* Tells the engine that `operation` failed with this errno value, and exits. */
_Noreturn void connection_fail(const char *operation, int error);

/* The same, for a program that another release built. */
_Noreturn void connection_refuse_release(void);
