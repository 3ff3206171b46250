/* One thread's fork servers; protocol/fork_server.h describes them. Each runs the candidates of one
 * target in one mode. The most recently used stay alive, and others are started when needed. */
#pragma once

#include "engine/execute/test_process.h"
#include "support/tuning.h"

struct fork_server {
  const struct target *target; /* null if this slot is free */
  enum mode mode;
  int socket;
  uint64_t last_used;
};

struct fork_servers {
  const struct sandbox *sandbox;
  int fds[SERVE_DESCRIPTORS]; /* what all of them share; see ORDER_SERVE */
  int questions;              /* our end of SERVE_MODULES */
  struct fork_server all[FORK_SERVERS_PER_THREAD];
  uint64_t clock;
};

void fork_servers_open(struct fork_servers *servers, const struct sandbox *sandbox);
void fork_servers_close(struct fork_servers *servers);

/* If none can be started, its socket reads as closed. */
struct fork_server *fork_servers_get(struct fork_servers *servers, const struct target *target,
                                     enum mode mode);
void fork_server_close(struct fork_server *server);

/* Waits for the end of the server's batch, and meanwhile numbers the modules that its runners load.
 * False if the server has gone, takes longer than this, or is still busy a moment after
 * the thread's deadline. */
bool fork_server_await(const struct fork_servers *servers, const struct fork_server *server,
                       double patience_ms);

/* Starts the target's server straight from a test process that waits at its input, with no fork
 * point. The test process goes on after fork_servers_release. */
void fork_servers_adopt(struct fork_servers *servers, struct test_process *process,
                        const struct target *target, enum mode mode);
void fork_servers_release(struct fork_servers *servers, const struct target *target,
                          enum mode mode);

/* Runs the target's test as far as its input, and leaves a fork point there. -1 if it cannot. */
int fork_point_start(const struct fork_servers *servers, const struct target *target,
                     enum mode mode);

/* Leaves a fork point where the test process waits, and returns its socket. */
int fork_point_create(struct test_process *process);
