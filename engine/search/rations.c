#include "engine/search/rations.h"

#include "engine/search/prices.h"

static const struct {
  int64_t at_start, one_part_in;
} terms[CHORE_COUNT] = {
    [CHORE_CHECK] = {200 * PRICE_CHECK, 10},
    [CHORE_FAULT] = {200 * PRICE_CHECK, 12},
    [CHORE_LEAKS] = {40 * PRICE_LEAK_CHECK, 16},
    [CHORE_SLOW] = {1, 16},
    [CHORE_RECOUNT] = {1, 6},
    [CHORE_TRIM] = {2000 * PRICE_BATCH, 24},
};

struct rations rations_at_start(void) {
  struct rations rations;
  for (int chore = 0; chore < CHORE_COUNT; chore++)
    rations.left[chore] = terms[chore].at_start;
  return rations;
}

void rations_settle(struct rations *rations, const struct rations *given,
                    const struct rations *kept, uint64_t work) {
  for (int chore = 0; chore < CHORE_COUNT; chore++)
    rations->left[chore] +=
        (int64_t)work / terms[chore].one_part_in - (given->left[chore] - kept->left[chore]);
}
