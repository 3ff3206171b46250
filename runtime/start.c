/* The runtime's start, before any code of the program runs. Unless the environment asks for
 * something, the runtime stays out of the program's way. */
#include "protocol/fork_server.h"
#include "protocol/record.h"
#include "runtime/export.h"
#include "runtime/record.h"
#include "runtime/server/sanitizers.h"
#include "runtime/server/sources.h"
#include "runtime/server/walker.h"
#include "runtime/twin.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

__attribute__((constructor(101))) static void start(int argc, char **argv, char **environment) {
  (void)argc;
  int saved_errno = errno;
  const char *record = getenv(RECORD_VARIABLE), *walk = getenv(SOCKET_VARIABLE);
  if (record && !walk) record_start(record, argv, environment);
  twin_become(argv, environment);
  if (walk)
    walker_start((int)strtol(walk, NULL, 10));
  else
    record_run();
  errno = saved_errno;
}

typedef int main_function(int argc, char **argv, char **environment);
typedef int start_function(main_function *main, int argc, char **argv, void *init, void *fini,
                           void *loader_fini, void *stack_end);

static main_function *program_main;

static int offer_then_main(int argc, char **argv, char **environment) {
  sources_offer_at_start(argc, argv);
  int status = program_main(argc, argv, environment);
  sanitizers_forget_frames();
  return status;
}

/* Standard input and arguments are offered after all constructors, when every module is known. */
EXPORTED int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                               void *loader_fini, void *stack_end) {
  start_function *next = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
  program_main = main;
  return next(walker_setup ? offer_then_main : main, argc, argv, init, fini, loader_fini,
              stack_end);
}
