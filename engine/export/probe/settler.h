/* A draft that is being settled, and runs of its probe with some of its lines on. */
#pragma once

#include "engine/export/probe/trial.h"
#include "engine/export/test.h"

struct settle_request {
  struct test_trial *trial;
  const goals_t *goals;         /* that the test is meant to reach */
  const goals_t *related_kills; /* of other cases with a failure, which a loop may take over */
  const struct table *known;    /* the keys of the goals that do not count */
  bool hangs, leaks;            /* its finding is of that kind */
};

struct settler {
  const struct settle_request *request;
  struct test *test;
  const struct draft *draft;
  uint8_t *is_on;              /* for each line; and then an enum injection_rounds */
  struct probed_values values; /* of the last run */
  bool lacks_memory;
};

struct trial_result settler_run(struct settler *settler, enum mode mode,
                                struct run_options options);

/* Whether the test is to assert that line's value. */
bool settler_checks(const struct settler *settler, size_t line);
