/* Reads what the suite's processes left behind; see protocol/record.h. Damaged notes are dropped.
 */
#pragma once

#include "engine/inputs.h"
#include "engine/sites.h"

struct recorded {
  struct invocation *invocation; /* with no test yet */
  strings_t ancestor;            /* the command that the suite started, of which this was part */
  uint64_t started_ns;
  size_t test_index; /* the caller's */
};

typedef VEC(struct recorded) recordings_t;

recordings_t recording_read_invocations(const char *directory);

/* Adds the modules to `sites`, and returns for each site whether any process passed it. */
bool *recording_read_coverage(const char *directory, struct sites *sites);
