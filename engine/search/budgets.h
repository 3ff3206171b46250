/* Some stages of the search add no coverage, and could take all the time if nothing held them back.
 * Each has a budget: a little work to start with, and then a fixed share of all the work done. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum budget {
  BUDGET_SANITIZE,  /* running finds, and a sample of other candidates, under the sanitizers */
  BUDGET_FAULT,     /* the same for crashes, and for answers that aim at a fault */
  BUDGET_LEAKS,     /* searching for leaks */
  BUDGET_RECOUNT,   /* see recount.h */
  BUDGET_SLOW,      /* running slow candidates again with wider limits */
  BUDGET_SWEEP,     /* see sweeps.h */
  BUDGET_TRIM,      /* shortening large finds */
  BUDGET_GROWTH,    /* see shape/growth.h */
  BUDGET_WORDS,     /* see shape/words.h */
  BUDGET_STREAKS,   /* see shape/streaks.h */
  BUDGET_REDUCTION, /* see shape/reduction.h */
  BUDGET_COMBINATIONS,
  BUDGET_COUNT
};

/* The work that is left in each. A task may overspend, which later tasks make up for. */
struct budgets {
  int64_t left[BUDGET_COUNT];
};

struct budgets budgets_at_start(void);

/* Empties those that can wait, in the copy for a task of the opening. */
void budgets_withhold(struct budgets *budgets);

/* Accounts for a task that started with `given`, ended with `kept`, and did `work` in all. */
void budgets_settle(struct budgets *budgets, const struct budgets *given,
                    const struct budgets *kept, uint64_t work);

static inline bool budgets_allow(const struct budgets *budgets, enum budget budget) {
  return budgets->left[budget] > 0;
}
