/* The conditions under which test programs are started: where they may write, which system calls
 * they may make, and how much time and memory they get. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "model/invocation.h"
#include "protocol/fork_server.h"

struct run_limits {
  double test_timeout_s; /* for a test to reach its next input */
  double run_timeout_s;  /* of processor time, for one run */
  uint64_t run_memory_mb;
  double deadline; /* after which no run goes on, and all are lost; usually INFINITY */
  bool repeatable; /* as with --runs: the clock must not decide how a run ends */
  bool self_check; /* traced runs compare each expression with the program's value */
};

struct sandbox {
  struct setup setup; /* what every test process is sent first */
  struct run_limits limits;
  struct site_tables sites; /* test processes add their modules to these as they load them */
};

/* Returns null, or why changed inputs cannot be run safely here. */
char *sandbox_prepare(struct sandbox *sandbox, const char *scratch, struct run_limits limits,
                      struct site_tables sites, bool unconfined);

bool sandbox_is_late(const struct sandbox *sandbox);

/* How long the invocation may take when it is started again. */
double sandbox_timeout_s(const struct sandbox *sandbox, const struct invocation *invocation);

/* Test processes and gcov say nothing when the disk is full, and their data is then incomplete.
 * Call this before believing it. Returns null or a message. */
char *sandbox_check_room(const char *scratch);
