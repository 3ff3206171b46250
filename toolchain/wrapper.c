/* symsan-cc and symsan-c++: clang, with the pass, the runtime and the build variants. A call that
 * makes no code for the project, such as a configure check, goes to clang word for word. */
#include "support/files.h"
#include "toolchain/cache.h"
#include "toolchain/callers.h"
#include "toolchain/compile.h"
#include "toolchain/deferred_object.h"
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

/* The pass makes a compilation several times as long, so a plain `make` leaves it for later too.
 * `make symtest` needs it in any case, and saves the plain compilation. */
static void plan_compilation(struct compiler_call *call) {
  call->defers = deferred_suits_compilation(call);
  if (call->defers && call->project.configured && !callers_want_symtest())
    call->is_output_plain = true;
}

static int handle(struct compiler_call *call, char **argv) {
  const arguments_t *arguments = &call->arguments;
  const struct argument *given = arguments_find(arguments, ARG_OUTPUT);
  const char *output = given ? given->value : "a.out", *input = scan_inputs(call);
  const char *request = request_of(call);
  call->is_configure_check |= is_configure_check(output) || getenv(CONFIGURING_VARIABLE);
  bool preprocesses = cache_is_preprocessing(call);
  if (request) return preprocesses ? cache_preprocess(call) : compile_request(request, output);

  bool has_header = arguments_find(arguments, ARG_HEADER);
  bool has_source = arguments_find(arguments, ARG_SOURCE);
  bool precompiles = arguments_find(arguments, ARG_PRECOMPILE);
  bool links = !preprocesses && !precompiles && !arguments_find(arguments, ARG_COMPILE_ONLY) &&
               (has_source || !has_header);
  if (!call->is_configure_check && !is_special_file(output)) unexplored_warn(arguments);
  if (!preprocesses &&
      (arguments_find(arguments, ARG_NOT_OURS) || is_special_file(output) ||
       (precompiles && !has_source) ||
       !(links ? link_is_ours(call) : !call->is_configure_check && (has_source || has_header))))
    become_clang(call, argv);

  read_standard_input(call);
  call->project = project_find(input ? input : ".", output);
  if (links) {
    call->defers = deferred_suits_link(call);
    return link_all(call, output);
  }
  plan_compilation(call);
  return preprocesses ? cache_preprocess(call) : compile_objects(call);
}

int main(int argc, char **argv) {
  (void)argc;
  struct compiler_call call = compiler_call_parse(argv + 1, WRAPPER_IS_CXX);
  call.cache = callers_cache();
  int status = handle(&call, argv);
  compiler_call_free(&call);
  return status;
}
