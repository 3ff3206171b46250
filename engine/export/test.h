/* A test that is written as source: a draft, with what its probe has shown. */
#pragma once

#include "engine/export/draft/draft.h"
#include "engine/export/goals.h"
#include "engine/export/host.h"
#include "engine/export/probe/values.h"

enum expectation_of_test {
  TEST_PASSES,
  TEST_FAULTS,       /* it shows an open finding, to a sanitizer at least */
  TEST_BREAKS_CLAIM, /* it asserts a property that does not hold */
};

struct test {
  struct draft draft;
  const struct host *host;
  enum inclusion inclusion;
  enum expectation_of_test expectation;
  struct probed_values values; /* of those lines that are to be checked */
  goals_t goals;
  bool is_refused;   /* it has failed as it was to be written */
  bool stands_alone; /* it is not to be a row of a table */
};

void test_destroy(struct test *test);
