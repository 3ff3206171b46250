#include "runtime/server/test_process.h"

#include "protocol/message.h"
#include "runtime/base/export.h"
#include "runtime/base/raw.h"
#include "runtime/boundary/boundary.h"
#include "runtime/coverage/modules.h"
#include "runtime/server/confine.h"
#include "runtime/server/connection.h"
#include "runtime/server/fork_point.h"
#include "runtime/server/overlay.h"
#include "runtime/server/runner.h"
#include "runtime/server/trap.h"
#include "runtime/trace/tracer.h"

#include <stdlib.h>
#include <time.h>

static void number_module(struct module *module) {
  boundary_note_load();
  struct module_header header;
  struct iovec parts[MODULE_PARTS];
  module_describe(module, &header, parts);
  int socket = connection_ask(&(struct question){.kind = QUESTION_MODULE}, parts, MODULE_PARTS);
  struct order order;
  if (message_receive(socket, &order, sizeof order, NULL, 0)) module->first_site = order.first_site;
  RAW(close, socket);
}

void test_process_start(int socket) {
  connection_open(socket);
  const struct setup *setup = connection_setup;
  /* Until now, standard error showed the engine why a program did not start. */
  RAW(dup2, 1, 2);
  if (setup->traced && !tracer_init()) connection_fail("reserving shadow memory", errno);
  overlay_start(setup);
  trap_start(setup->filters[FILTER_TRAP].length);
  confine_process(setup);
  void *volatile first = malloc(1); /* so that not every runner has to set the heap up */
  free(first);
  runner_remember_handlers();
  modules_enable(number_module);
  if (!setup->no_switches) modules_use_switches();
  modules_refuse_old(connection_refuse_release);
  boundary_enable((struct boundary_callbacks){fork_point_announce, runner_end_run,
                                              .drop_run = runner_drop_run});
}

/* Replaces time(), to apply setup.clock_shift_s. */
EXPORTED time_t time(time_t *result) {
  struct timespec now = {0};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  now.tv_sec += connection_setup ? connection_setup->clock_shift_s : 0;
  if (result) *result = now.tv_sec;
  return now.tv_sec;
}
