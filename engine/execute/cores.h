/* A thread stays on one core while its batch runs there; see `core` in struct batch. The kernel
 * cannot then move two such threads apart, so no two are given the same core while one is free. */
#pragma once

#include <sched.h>

struct held_core {
  int core; /* -1 if there is no choice of cores, or none is free */
  cpu_set_t usual;
};

/* Holds the thread on its present core, or else on the next that no other thread holds. */
struct held_core core_hold(void);
void core_release(const struct held_core *held);
