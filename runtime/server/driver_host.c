#include "runtime/server/driver_host.h"

#include "runtime/base/raw.h"
#include "runtime/boundary/state.h"
#include "runtime/failures/failures.h"
#include "runtime/outcomes/outcomes.h"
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
  int fd = (int)RAW(memfd_create, "argument", 0);
  if (outcomes_are_logged) outcomes_follow_file(fd);
  return fd;
}

void driver_host_note_step(uint32_t step) {
  if (outcomes_are_logged) outcomes_note_step(step);
}

void driver_host_note_output(const void *bytes, size_t size) {
  if (outcomes_are_logged) RAW(write, 1, bytes, size);
}

bool driver_host_has_failed(void) { return failures_have_happened(); }

void driver_host_end(bool may_leak) {
  if (!may_leak) runner_spare_leak_check();
  boundary_end_run_at(ARCH_FRAME);
}

void driver_host_suspect(uint32_t key) { runner_suspect_fault(key); }
void driver_host_drop(void) { runner_drop_run(); }
