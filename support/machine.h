/* How much of the machine is ours. A container or a CI job sees all the host's cores and memory,
 * and is held to less by its control group, in version 1 or 2. */
#pragma once

#include <stdint.h>

/* The least limits of a process's groups and of those above them. Each is 0 if there is none. */
struct cgroup_limits {
  uint64_t cores; /* its quota of processor time, rounded up */
  uint64_t memory_bytes;
};

/* Ours. `root` stands before each path that is read, and is "" except in tests. */
struct cgroup_limits cgroup_limits_read(const char *root);

/* The cores that we may run on, or fewer if that is our quota. */
uint64_t machine_cores(struct cgroup_limits limits);
/* The physical memory, or less if that is our limit. */
uint64_t machine_memory_bytes(struct cgroup_limits limits);
