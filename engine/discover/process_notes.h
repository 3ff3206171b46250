/* Reads what the suite's processes left behind; see protocol/record.h. Damaged notes are dropped.
 */
#pragma once

#include "engine/debuginfo/sites.h"
#include "model/invocation.h"

struct noted_process {
  struct invocation *invocation; /* with no test yet */
  strings_t ancestor;            /* the command that the suite started, of which this was part */
  uint64_t started_ns;
  size_t test_index; /* the caller's */
};

typedef VEC(struct noted_process) noted_processes_t;

noted_processes_t process_notes_read_invocations(const char *directory);

/* Adds the modules to `sites`, and returns a byte for each site: 1 if any process passed it. */
struct bytes process_notes_read_coverage(const char *directory, struct sites *sites);
