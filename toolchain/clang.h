/* Runs the clang that the pass was built for. */
#pragma once

#include "support/process.h"
#include "toolchain/arguments.h"
#include "toolchain/object.h"
#include "toolchain/project.h"

/* One call of the wrapper. */
struct compiler_call {
  char *clang;
  arguments_t arguments;
  struct project project;
  struct bytes standard_input; /* read once, if it is a source */
  bool is_cxx;
  bool is_configure_check;      /* a trial compilation by configure, CMake or Meson */
  bool has_own_instrumentation; /* the project asks for sanitizers or coverage */
  /* The project's own output has no pass, and the instrumented variant is built separately, like
   * the other two. */
  bool is_output_plain;
  bool defers; /* its variants are left for later */
  char *cache; /* the ccache or sccache that made the call, or null */
  /* For a deferred compilation whose files have changed; see snapshots.h. Either may be null. */
  char *overlay, *stand_in;    /* the second is read in place of a source that is gone */
  const char *order_directory; /* of a deferred compilation; otherwise null */
};

/* With no project yet. Its clang is SYMSAN_CLANG or the usual one. Dies unless the pass fits it. */
struct compiler_call compiler_call_parse(char *const *words, bool is_cxx);
void compiler_call_free(struct compiler_call *call);

/* Runs `words` with the pass set to that variant, and returns the exit status. All that clang
 * prints goes to `log`, or is left as ours if that is null. */
int clang_run(const struct compiler_call *call, const strings_t *words, enum variant variant,
              struct bytes *log);

/* Runs an LLVM program, through a response file if the words are many. `how` lacks only argv. */
int tool_run(const strings_t *words, const struct command *how);

/* Adds the words in `text`, which spaces separate. */
void words_add(strings_t *words, const char *text);
void write_or_die(const char *path, struct span content);
