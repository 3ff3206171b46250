/* The hooks at the boundary between test code and the library (protocol/boundary.h), as the rest of
 * the runtime sees them. They follow test cases and calls, and put candidates in place of literals.
 */
#pragma once

#include "protocol/calls.h"
#include "runtime/base/input.h"

#include <stdbool.h>
#include <stddef.h>

/* What the hooks need from whoever runs the test. */
struct boundary_callbacks {
  /* The test is about to use this input for the first time. Returns null to leave it as it is.
   * Otherwise a run has begun, and the candidate takes the input's place. */
  const struct candidate *(*announce)(const struct reached_input *input);
  /* Ends the run as passed, because its test case is over or a rule in protocol/calls.h says so. It
   * does not return. */
  void (*end_run)(void);
  /* The same, for a run from which nothing follows. */
  void (*drop_run)(void);
  /* Test code is about to call the library function whose name has this hash. It may be null. */
  void (*note_callee)(uint32_t callee);
};

/* Turns on the hooks in test code. Until then they change nothing, and cost next to nothing. */
void boundary_enable(struct boundary_callbacks callbacks);

/* Code has been loaded, which may be part of the library. */
void boundary_note_load(void);

/* Starts a run: zeroes the log's summary, and from now on follows its rules. It is called for every
 * run, up to a million times a second. `input` stays valid throughout the run. */
void boundary_begin(struct call_log *log, const uint8_t *input, size_t size);
