#include "runtime/server/driver_host.h"

#include "runtime/base/raw.h"
#include "runtime/boundary/state.h"
#include "runtime/failures/failures.h"
#include "runtime/server/fork_point.h"
#include "runtime/server/runner.h"
#include "runtime/server/undo.h"

const struct candidate *driver_host_announce(struct sequence_log **log) {
  static const uint8_t no_steps[] = {SEQUENCE_FORMAT};
  const struct candidate *candidate = fork_point_announce(
      &(struct reached_input){.shape = {INPUT_CALLS, INPUT_GROWS | INPUT_SHRINKS, 1, 0},
                              .key = KEY_SEQUENCE,
                              .bytes = no_steps,
                              .size = sizeof no_steps});
  if (candidate) *log = runner_sequence_log();
  return candidate;
}

int driver_host_file(void) {
  undo_note_open();
  return (int)RAW(memfd_create, "argument", 0);
}

bool driver_host_has_failed(void) { return failures_have_happened(); }

void driver_host_end(bool may_leak) {
  if (!may_leak) runner_spare_leak_check();
  boundary_end_run_at(ARCH_FRAME);
}

void driver_host_drop(void) { runner_drop_run(); }
