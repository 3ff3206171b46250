/* symsan-cc and symsan-c++: clang, with the pass, the runtime and the build variants. A call that
 * makes no code for the project, such as a configure check, goes to clang word for word. */
#include "support/files.h"
#include "toolchain/compile.h"
#include "toolchain/link.h"
#include "toolchain/unexplored.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void become_clang(const struct compiler_call *call, char **argv) {
  strings_t words = {0};
  strings_add(&words, call->clang);
  if (call->is_cxx && getenv("SYMSAN_CLANG")) strings_add(&words, "--driver-mode=g++");
  while (*++argv)
    strings_add(&words, *argv);
  execv(call->clang, words.items);
  die("cannot run %s: %s", call->clang, strerror(errno));
}

/* ccache cannot know that an object depends on symtest.ini and the pass, and would not restore its
 * coverage notes. It runs the preprocessor first, and compiles uncached if that fails. */
static bool is_ccache_preprocessing(const struct compiler_call *call) {
  if (!arguments_have(&call->arguments, "-E")) return false;
  char *path = xformat("/proc/%d/exe", getppid()), *parent = realpath(path, NULL);
  bool is_ccache = parent && strcmp(path_name(parent), "ccache") == 0;
  free(parent);
  free(path);
  return is_ccache;
}

/* Such as /dev/null or a pipe, which can carry no variants and must not be replaced. */
static bool is_special_file(const char *path) {
  struct stat status;
  return matches_any(path, "- /dev/stdout /dev/fd/* /proc/*") ||
         (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* Notes whether the inputs belong to a configure check. Returns the path of one, or null. */
static const char *scan_inputs(struct compiler_call *call) {
  const char *input = NULL;
  VEC_EACH (argument, &call->arguments) {
    if (argument->option || argument->kind == ARG_LINKER) continue;
    if (!input || argument->kind == ARG_SOURCE) input = argument->value;
    if (is_configure_check(argument->value)) call->is_configure_check = true;
  }
  return input;
}

static void read_standard_input(struct compiler_call *call) {
  VEC_EACH (argument, &call->arguments) {
    if (!argument_is_stdin(argument)) continue;
    char block[1 << 14];
    for (ssize_t size; (size = read(STDIN_FILENO, block, sizeof block)) > 0;)
      bytes_append(&call->standard_input, block, size);
  }
}

int main(int argc, char **argv) {
  (void)argc;
  char *clang = clang_find(WRAPPER_IS_CXX);
  struct compiler_call call = {clang, arguments_parse(argv + 1), .is_cxx = WRAPPER_IS_CXX};
  const arguments_t *arguments = &call.arguments;
  if (is_ccache_preprocessing(&call)) _exit(1);

  const struct argument *given = arguments_find(arguments, ARG_OUTPUT);
  const char *output = given ? given->value : "a.out", *input = scan_inputs(&call);
  call.is_configure_check |= is_configure_check(output) || getenv(CONFIGURING_VARIABLE);
  call.has_own_instrumentation = arguments_find(arguments, ARG_INSTRUMENT);
  bool has_header = arguments_find(arguments, ARG_HEADER);
  bool has_source = arguments_find(arguments, ARG_SOURCE);
  bool precompiles = arguments_find(arguments, ARG_PRECOMPILE);
  bool links =
      !precompiles && !arguments_find(arguments, ARG_COMPILE_ONLY) && (has_source || !has_header);
  if (!call.is_configure_check && !is_special_file(output)) unexplored_warn(arguments);
  if (arguments_find(arguments, ARG_NOT_OURS) || is_special_file(output) ||
      (precompiles && !has_source) ||
      !(links ? link_is_ours(&call) : !call.is_configure_check && (has_source || has_header)))
    become_clang(&call, argv);

  read_standard_input(&call);
  call.project = project_find(input ? input : ".", output);
  int status = links ? link_all(&call, output) : compile_objects(&call);
  project_free(&call.project);
  bytes_free(&call.standard_input);
  arguments_free(&call.arguments);
  free(clang);
  return status;
}
