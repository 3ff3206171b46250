/* What a subcommand sets up before it can run tests. Only cli/ sees it: each step below gets the
 * parts that it needs, as arguments. */
#pragma once

#include "engine/cli/output_directory.h"
#include "engine/cli/settings.h"
#include "engine/corpus/store.h"
#include "engine/triage/options.h"

struct run_context {
  const struct settings *settings;
  char *build; /* the directory that we work in */
  struct output_directory output;
  strings_t command;      /* that runs the tests; empty for CTest */
  cases_t stored;         /* those committed to the project, then the output directory's */
  size_t committed_count; /* how many are of the former */
  struct site_tables sites;
  struct sandbox sandbox;
  struct executors executors;
  struct triage_options triage;
};

/* Opens the output directory, loads the cases, and starts the threads. Without a command in the
 * settings, and outside a CTest build, the command is the one that the last run was given. Returns
 * null or a message; the context is to be closed either way. */
char *run_context_open(struct run_context *context, const struct settings *settings);

/* A hash of this very program and of the settings that bear on how a test runs. What an earlier run
 * has learnt holds only under the same. */
uint64_t run_context_conditions(const struct run_context *context);

/* Ends all test processes and threads. */
void run_context_stop(struct run_context *context);

void run_context_close(struct run_context *context);
