/* One thread's servers, as protocol/fork_server.h describes them. A few are kept alive, and others
 * are started as they are needed. */
#pragma once

#include "engine/execute/walk.h"

enum { MAX_SERVERS = 96, SERVER_PATIENCE_MS = 30000 };

struct server {
  const struct input *input; /* null if the place is free */
  enum mode mode;
  int socket;
  uint64_t last_used;
};

struct servers {
  const struct workspace *workspace;
  int fds[SERVE_DESCRIPTORS]; /* files in memory that all of them share */
  struct server all[MAX_SERVERS];
  uint64_t clock;
};

void servers_open(struct servers *servers, const struct workspace *workspace);
void servers_close(struct servers *servers);

/* If none can be started, its socket reads as closed. */
struct server *servers_get(struct servers *servers, const struct input *input, enum mode mode);
void server_close(struct server *server);

/* Makes the walk's present offer this input's server, until servers_release. */
void servers_adopt(struct servers *servers, struct walk *walk, const struct input *input,
                   enum mode mode);
void servers_release(struct servers *servers, const struct input *input, enum mode mode);

/* Leaves an origin at the walk's present offer, and returns its socket. */
int servers_park(struct walk *walk);
