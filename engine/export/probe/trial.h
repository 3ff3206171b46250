/* Runs one test of a generated program, confined and in an empty directory, as often as is needed.
 * A trial belongs to the thread that opens it. */
#pragma once

#include "engine/execute/inventory.h"
#include "engine/export/host.h"

struct test_trial {
  const struct export_options *options;
  struct invocation invocation;
  struct inventory inventory;                /* owns the target */
  char *name_path, *plan_path, *values_path; /* for a probe */
};

struct trial_result {
  struct run run;
  bool has_passed; /* it ended with status 0, and no sanitizer said anything */
  bool has_faulted, leaks;
  bool uses_freed_memory;
  bool lacks_memory; /* an allocation failed for its size, which would end a run under plain ASan */
};

/* The arguments choose the test. */
struct test_trial *test_trial_open(const struct export_options *options, const struct host *host,
                                   const char *executable, const strings_t *arguments);
/* For a source that reads the name of its entry from a file. */
void test_trial_choose(const struct test_trial *trial, const char *name);
void test_trial_close(struct test_trial *trial);

struct trial_result test_trial_run(struct test_trial *trial, enum mode mode,
                                   struct run_options options);
