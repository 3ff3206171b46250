/* Starts a recorded program again, confined, and steps through the inputs that it offers. */
#pragma once

#include "engine/inputs.h"
#include "engine/workspace.h"

struct walk;

/* It holds until the next call on its walk. */
struct offered {
  uint64_t key;
  struct input_shape shape;
  struct bytes content;
  const char *file, *function, *refusal; /* "" if there is none */
  uint32_t line;
  bool threaded;
};

struct walk *walk_start(const struct workspace *workspace, const struct invocation *invocation,
                        enum mode mode);

/* Lets the program run on to its next offer, where it waits. Null once it has ended or hangs. */
const struct offered *walk_next(struct walk *walk);

/* Answers that offer with an order, and returns the socket of the origin or server that results.
 * `fds` are as for ORDER_SERVE, less the socket. */
int walk_order(struct walk *walk, enum order_kind kind, const int *fds, size_t fd_count);

struct ending {
  int status;       /* as from waitpid */
  bool wrote_files; /* or rather tried to, outside the scratch space */
};

/* Lets the program run to its end. No other thread may be running test programs. `output` receives
 * what it printed, if its invocation keeps that. */
struct ending walk_finish(struct walk *walk, struct bytes *output);

/* Why the walk ended early, or null. */
const char *walk_failure(const struct walk *walk);

/* Kills the program. Its origins live on. */
void walk_end(struct walk *walk);
