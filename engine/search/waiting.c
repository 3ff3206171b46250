#include "engine/search/waiting.h"

void waiting_add(struct waiting *waiting, struct target *target, const struct bytes *bytes) {
  VEC_PUSH(&waiting->programs, (struct target_candidate){target, .bytes = bytes});
}

size_t waiting_take(struct waiting *waiting, struct target **target, const struct bytes **programs,
                    size_t room) {
  while (waiting->first < waiting->programs.count &&
         !waiting->programs.items[waiting->first].target)
    waiting->first++;
  size_t count = 0;
  for (size_t i = waiting->first; i < waiting->programs.count && count < room; i++) {
    struct target_candidate *program = &waiting->programs.items[i];
    if (!count) *target = program->target;
    if (program->target != *target) continue;
    programs[count++] = program->bytes;
    program->target = NULL;
  }
  return count;
}
