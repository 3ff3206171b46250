/* The runtime's start, before any code of the program runs. Unless symtest or the environment asks
 * for something, the runtime stays out of the program's way. */
#include "protocol/fork_server.h"
#include "protocol/record.h"
#include "runtime/base/export.h"
#include "runtime/base/variant.h"
#include "runtime/record.h"
#include "runtime/server/connection.h"
#include "runtime/server/process_inputs.h"
#include "runtime/server/sanitizers.h"
#include "runtime/server/test_process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

__attribute__((constructor(101))) static void start(int argc, char **argv, char **environment) {
  (void)argc;
  int saved_errno = errno;
  const char *record = getenv(RECORD_VARIABLE), *engine_socket = getenv(SOCKET_VARIABLE);
  if (!engine_socket) record_start(record, argv, environment);
  variant_switch(argv, environment);
  if (engine_socket)
    test_process_start((int)strtol(engine_socket, NULL, 10));
  else
    record_run();
  errno = saved_errno;
}

typedef int start_function(main_function *main, int argc, char **argv, void *init, void *fini,
                           void *loader_fini, void *stack_end);

static main_function *program_main;

static int announce_then_main(int argc, char **argv, char **environment) {
  process_inputs_at_start(argc, argv);
  return sanitizers_call_main(program_main, argc, argv, environment);
}

/* Standard input and arguments are announced after all constructors, when every module is known. */
EXPORTED int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                               void *loader_fini, void *stack_end) {
  start_function *next = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
  program_main = main;
  return next(connection_setup ? announce_then_main : main, argc, argv, init, fini, loader_fini,
              stack_end);
}
