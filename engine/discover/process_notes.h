/* Reads what the suite's processes left behind; see protocol/record.h. Every start of a program is
 * kept. One that cannot be made again has a reason to skip it. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "model/invocation.h"
#include "support/table.h"

struct ancestor {
  char *pid, *directory;
  strings_t arguments;
};

struct noted_process {
  struct invocation *invocation;  /* with no test yet */
  VEC(struct ancestor) ancestors; /* itself first, and the suite's command last */
  strings_t lookups;     /* the variables that it asked for, but for those that hold paths */
  VEC(struct skip) gaps; /* what it was given that a new start will not get */
  bool is_ours;          /* it was linked by us, and ran */
  strings_t written;     /* the files that it wrote, or that changed while it ran */
  strings_t loaded;      /* its program and shared libraries; none if it did not exit */
  uint64_t started_ns, ended_ns;            /* the second is 0 if it did not exit */
  uint64_t program_version, large_versions; /* hashes; the second of files too large to record */
  uint64_t behaviour; /* a hash of the sites and literals that it reached; 0 if it did not exit */
  size_t test_index;  /* the caller's */
};

typedef VEC(struct noted_process) noted_processes_t;

/* Adds to the set `callees` the library functions that test code called, by their
 * debuginfo_callee_hash. */
noted_processes_t process_notes_read_invocations(const char *directory, struct table *callees);
/* Frees the invocations too, but for those that the caller has taken and set to null. */
void noted_processes_free(noted_processes_t *processes);

/* Adds the modules to `sites`, and returns a byte for each site: 1 if any process passed it. */
struct bytes process_notes_read_coverage(const char *directory, struct sites *sites);
