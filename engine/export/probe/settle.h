/* Settles a draft by running its probe: which of its optional lines stay, which values are the same
 * in every build, and which goals the test then reaches. */
#pragma once

#include "engine/export/probe/trial.h"
#include "engine/export/test.h"

struct settle_request {
  struct test_trial *trial;
  const goals_t *goals;      /* that the test is meant to reach */
  const struct table *known; /* the keys of the goals that do not count */
  bool hangs, leaks;         /* its finding is of that kind */
};

/* Fills in the test's values and goals, and removes the lines that it does without. */
struct refusal settle_test(const struct settle_request *request, struct test *test);
