#include "runtime/server/affinity.h"

#include "runtime/base/raw.h"

#include <sched.h>
#include <stdbool.h>

static cpu_set_t usual;
static bool has_followed;

void affinity_remember(void) { RAW(sched_getaffinity, 0, sizeof usual, &usual); }

void affinity_follow(int32_t core) {
  cpu_set_t one = {0};
  if (core < 0 || !CPU_ISSET(core, &usual)) return;
  CPU_SET(core, &one);
  has_followed = true;
  RAW(sched_setaffinity, 0, sizeof one, &one);
}

void affinity_restore(void) {
  if (has_followed) RAW(sched_setaffinity, 0, sizeof usual, &usual);
}
