/* A test process is a recorded invocation started again, confined. It runs unchanged, and stops
 * just before it first uses each input, so that a fork point can be left there. */
#pragma once

#include "engine/execute/sandbox.h"
#include "engine/execute/target.h"

struct test_process;

struct launch {
  const struct invocation *invocation;
  enum mode mode;
  bool keeps_output; /* for test_process_finish */
  bool finds_leaks;  /* as it exits, in MODE_SANITIZER */
  double timeout_s;  /* to reach each input; 0 for the sandbox's */
  const char *base;  /* as in a target */
};

/* An input at which the process has stopped. It holds until the next call on that process. */
struct announced_input {
  uint64_t key;
  const struct input_kind *kind;
  struct input_format format;
  struct bytes content;
  const char *file, *function; /* "" if there is none */
  const char *refusal;         /* why the pass or the runtime cannot change it, or "" */
  uint32_t line;
  bool is_no_input; /* the refusal says why it is none, as with a length */
  bool threaded;    /* other threads are running */
};

struct test_process *test_process_start(const struct sandbox *sandbox, struct launch launch);

/* Lets the process run on to its next input, where it waits. Null once it has ended or hangs. */
const struct announced_input *test_process_next(struct test_process *process);

/* Lets it run on, but waits for it only until that time. False if test_process_next would have to
 * wait on. */
bool test_process_stops_by(struct test_process *process, double until);

/* Has the waiting process fork, and returns the socket of the fork point or fork server that
 * results. `fds` are as for ORDER_SERVE, less the socket. */
int test_process_order(struct test_process *process, enum order_kind kind, const int *fds,
                       size_t fd_count);

struct process_end {
  int status;       /* as from waitpid */
  bool wrote_files; /* or rather tried to, outside the scratch directory */
};

/* Lets the process run to its end. No other thread may be running test programs. `output` receives
 * its standard error, and its standard output if that was kept. */
struct process_end test_process_finish(struct test_process *process, struct bytes *output);

/* Why the process could not go on. The reason is SKIP_NONE if it could. */
const struct skip *test_process_failure(const struct test_process *process);

/* The reason to give for what process_interrupted has ended. */
enum skip_reason test_process_interruption(void);

/* Kills the process. Its fork points live on. */
void test_process_end(struct test_process *process);
