/* Validation runs an exported test as its script would, in a directory of its own, but confined.
 * Only one thread may be running test programs meanwhile. */
#pragma once

#include "engine/export/options.h"
#include "engine/export/refusal.h"

struct validation {
  const struct invocation *original; /* gives the libraries' path */
  const char *program;
  strings_t arguments, variables; /* with no argv[0]; only the variables that the test adds */
  const struct bytes *standard_input;
  VEC(struct recorded_file) files; /* for its directory; it owns only their paths */
  uint64_t replaced_key;           /* of a file outside, which it must no longer read; or 0 */
  struct bytes *second_output;     /* receives that of the second run; or null */
};

struct validation_result {
  enum refusal_reason refusal; /* why the runs are no basis for a test */
  int status;
  bool faulted; /* either run had a signal, a sanitizer's report, or a hang */
  struct bytes output;
  bool output_is_stable; /* it would be the same on any machine */
};

/* Runs it twice: under the sanitizers, and as the project builds it, in another directory and with
 * another clock. The caller frees the output. */
struct validation_result validation_run(const struct export_options *options,
                                        const struct validation *validation);

/* Where the latest run in this mode left its files. The caller frees it. */
char *validation_directory(const struct export_options *options, enum mode mode);

/* Whether a test can expect this output anywhere: it is not long, and has no path of ours. */
bool validation_is_portable(const struct export_options *options, const struct bytes *output);

/* How it is started in this directory. The caller frees the arguments and the environment. */
struct invocation validation_invocation(const struct validation *validation, char *directory);

void validation_free(struct validation *validation);
