/* The tests that Automake's harness ran under a command such as `make check`, and which of them
 * each process was part of. They are read from what the harness leaves, so any driver will do: the
 * parallel harness writes a .trs and a .log file for each test, and the serial one only prints.
 *
 * As in CTest, an expected failure passes. An unexpected pass and a hard error fail. */
#pragma once

#include "engine/discover/process_notes.h"
#include "model/results.h"

#include <time.h>

struct automake_run {
  const struct test_result *command; /* with its output */
  struct timespec started;           /* by the clock that stamps files */
};

/* Returns the tests, each with its output; none if the command ran no such harness. Sets each
 * process's test_index, to SIZE_MAX if it was no part of one. */
test_results_t automake_read_tests(const struct automake_run *run, noted_processes_t *processes);
