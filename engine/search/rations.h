/* Chores that find no coverage, and could take all the time if nothing held them back. Each may use
 * a little work at first, and then a fixed share of all work. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum chore {
  CHORE_CHECK, /* running finds, and a sample of other candidates, under the sanitizers */
  CHORE_FAULT, /* the same for answers that aim at a fault */
  CHORE_LEAKS,
  CHORE_RECOUNT,
  CHORE_SLOW, /* giving slow candidates wider limits */
  CHORE_TRIM,
  CHORE_COUNT
};

/* The work that is left for each. A task may overspend, which later tasks make up for. */
struct rations {
  int64_t left[CHORE_COUNT];
};

struct rations rations_at_start(void);

/* A task that set out with `given` has done `work` in all, and has `kept` over. */
void rations_settle(struct rations *rations, const struct rations *given,
                    const struct rations *kept, uint64_t work);

static inline bool rations_allow(const struct rations *rations, enum chore chore) {
  return rations->left[chore] > 0;
}
