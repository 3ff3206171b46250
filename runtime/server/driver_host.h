/* What the interpreter of sequences (runtime/sequence/), which is linked into a driver, needs from
 * the process that runs it. */
#pragma once

#include "protocol/sequence.h"
#include "runtime/base/export.h"
#include "runtime/base/input.h"

/* Announces the driver's input. Null if it stays as it is; otherwise a run has begun, which is to
 * fill in `*log`. */
const struct candidate *driver_host_announce(struct sequence_log **log)
    SHARED(driver_host_announce);

/* The descriptor of an empty file in memory, which the end of the run closes; negative if there is
 * none. */
int driver_host_file(void) SHARED(driver_host_file);

/* For the log of outcomes: a step begins, and the library has written to a stream of ours. */
void driver_host_note_step(uint32_t step) SHARED(driver_host_note_step);
void driver_host_note_output(const void *bytes, size_t size) SHARED(driver_host_note_output);

/* Whether one of the library's allocations or I/O calls has been made to fail in this run. */
bool driver_host_has_failed(void) SHARED(driver_host_has_failed);

/* Ends the run as passed. The leak checker, which takes far longer than the run, looks only if it
 * `may_leak`, and sees no frame below the caller's. */
_Noreturn void driver_host_end(bool may_leak) SHARED(driver_host_end);

/* Ends the run as OUTCOME_FAULT with this key, so that it is repeated under the sanitizers. */
_Noreturn void driver_host_suspect(uint32_t key) SHARED(driver_host_suspect);

/* Ends the run as OUTCOME_DROPPED. */
_Noreturn void driver_host_drop(void) SHARED(driver_host_drop);
