/* Where runs start and end.
 *
 * A process that the engine drives goes through its test unchanged, and offers each input just
 * before it is first used. For an input that the engine wants, a copy of the process stays parked
 * at that point, and every run is a copy of that one, in which run_offer returns a candidate. */
#pragma once

#include "protocol/input.h"

#include <stddef.h>

struct offer {
  struct input_shape shape;
  uint64_t key; /* the same in every variant, and after edits elsewhere */
  const void *bytes;
  size_t size;
  const char *file; /* the source file of a literal or constant; the path of a file */
  uint32_t line;
  const char *function; /* the linkage name of the test function that uses it, or "" */
  const char *refusal;  /* why it must not be changed, for the list of skipped inputs; or null */
};

struct candidate {
  const uint8_t *bytes; /* valid throughout the run; followed by 8 zero bytes */
  size_t size;          /* within what the offer's shape allows */
};

/* Returns null if the input stays as it is. Otherwise a run has begun, and the caller must put the
 * candidate in the input's place and label it (runtime/trace/tracer.h). A call costs a round trip
 * to the engine, so offer each input once. */
const struct candidate *run_offer(const struct offer *offer);

/* Ends the run as passed, because its test case is over or a rule in protocol/calls.h says so. */
_Noreturn void run_end(void);
