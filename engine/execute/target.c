#include "engine/execute/target.h"

#include "support/hash.h"

#include <unistd.h>

uint64_t target_family(uint32_t callee, bool is_number) { return hash_number(callee, is_number); }

struct target *target_create(struct input *input, bool from_start) {
  struct target *target = xcalloc(1, sizeof *target);
  *target = (struct target){.input = input, .from_start = from_start};
  for (int mode = 0; mode < MODE_COUNT; mode++)
    target->fork_points[mode] = -1;
  return target;
}

void target_destroy(struct target *target) {
  for (int mode = 0; mode < MODE_COUNT; mode++) {
    VEC_FREE(&target->baselines[mode].results);
    VEC_FREE(&target->baselines[mode].hits);
    if (target->fork_points[mode] >= 0) close(target->fork_points[mode]);
  }
  free(target);
}
