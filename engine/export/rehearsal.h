/* Runs a test as its script would, in a directory of its own, but confined. Only one thread may be
 * running test programs. */
#pragma once

#include "engine/inputs.h"
#include "engine/workspace.h"

struct rehearsal {
  const struct invocation *original; /* gives the libraries' path */
  const char *program;
  strings_t arguments, variables; /* with no argv[0]; only the variables that the test adds */
  const struct bytes *standard_input;
  VEC(struct recorded_file) files; /* for its directory; it owns only their paths */
  uint64_t replaced_key;           /* of a file outside, which it must no longer read; or 0 */
};

struct observation {
  int status;
  bool faulted; /* a signal, a sanitizer's report, or a hang */
  struct bytes output;
};

/* Runs it twice: under the sanitizers, and as the project builds it, in another directory and with
 * another clock. Returns null, or why the runs are no basis for a test. `seen` has a fault if
 * either had one. Output is stable if it would be the same on any machine. */
const char *rehearsal_run_twice(const struct workspace *workspace,
                                const struct rehearsal *rehearsal, struct observation *seen,
                                bool *output_is_stable);

void rehearsal_free(struct rehearsal *rehearsal);
