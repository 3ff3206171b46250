#include "engine/search/budgets.h"

#include "support/tuning.h"

static const struct {
  int64_t at_start, one_part_in;
  bool can_wait; /* what it leaves out in the opening comes round again */
} terms[BUDGET_COUNT] = {
    [BUDGET_SANITIZE] = {SANITIZE_START_WORK, SANITIZE_SHARE, true},
    [BUDGET_FAULT] = {SANITIZE_START_WORK, FAULT_SHARE, false},
    [BUDGET_LEAKS] = {LEAKS_START_WORK, LEAKS_SHARE, false},
    [BUDGET_SLOW] = {1, SLOW_SHARE, true},
    [BUDGET_RECOUNT] = {1, RECOUNT_SHARE, false},
    [BUDGET_SWEEP] = {SWEEP_START_WORK, SWEEP_SHARE, false},
    [BUDGET_TRIM] = {TRIM_START_WORK, TRIM_SHARE, false},
    [BUDGET_GROWTH] = {GROWTH_START_WORK, GROWTH_SHARE, true},
    [BUDGET_WORDS] = {WORDS_START_WORK, WORDS_SHARE, false},
    [BUDGET_STREAKS] = {STREAKS_START_WORK, STREAKS_SHARE, false},
    [BUDGET_REDUCTION] = {0, REDUCTION_SHARE, true},
    [BUDGET_COMBINATIONS] = {COMBINATIONS_START_WORK, COMBINATIONS_SHARE, false},
};

struct budgets budgets_at_start(void) {
  struct budgets budgets;
  for (int budget = 0; budget < BUDGET_COUNT; budget++)
    budgets.left[budget] = terms[budget].at_start;
  return budgets;
}

void budgets_withhold(struct budgets *budgets) {
  for (int budget = 0; budget < BUDGET_COUNT; budget++)
    if (terms[budget].can_wait) budgets->left[budget] = 0;
}

void budgets_settle(struct budgets *budgets, const struct budgets *given,
                    const struct budgets *kept, uint64_t work) {
  for (int budget = 0; budget < BUDGET_COUNT; budget++)
    budgets->left[budget] +=
        (int64_t)work / terms[budget].one_part_in - (given->left[budget] - kept->left[budget]);
}
