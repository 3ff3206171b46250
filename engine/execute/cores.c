#include "engine/execute/cores.h"

#include <stdatomic.h>
#include <stdbool.h>

static atomic_bool is_held[CPU_SETSIZE];

struct held_core core_hold(void) {
  struct held_core held = {.core = -1};
  int present = sched_getcpu();
  if (present < 0 || sched_getaffinity(0, sizeof held.usual, &held.usual) != 0 ||
      CPU_COUNT(&held.usual) < 2)
    return held;
  for (int i = 0; i < CPU_SETSIZE && held.core < 0; i++) {
    int core = (present + i) % CPU_SETSIZE;
    if (CPU_ISSET(core, &held.usual) && !atomic_exchange(&is_held[core], true)) held.core = core;
  }
  if (held.core < 0) return held;
  cpu_set_t one = {0};
  CPU_SET(held.core, &one);
  sched_setaffinity(0, sizeof one, &one);
  return held;
}

void core_release(const struct held_core *held) {
  if (held->core < 0) return;
  sched_setaffinity(0, sizeof held->usual, &held->usual);
  is_held[held->core] = false;
}
