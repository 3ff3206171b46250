/* The inputs that stored cases may belong to. It can be told from an input's announcement alone, so
 * those can be probed first, or only those. */
#pragma once

#include "engine/corpus/store.h"
#include "support/table.h"

struct wanted_inputs {
  struct table marks;  /* hashes of all that engine/corpus/matching.h goes by */
  struct table counts; /* for a test's name, how many inputs its cases name */
  bool in_any_test;    /* a finding's test has gone, so another may have its input */
};

struct wanted_inputs wanted_inputs_of(const cases_t *cases, const invocations_t *invocations);
void wanted_inputs_free(struct wanted_inputs *wanted);

/* Whether some case may be matched with it, if only as a guess. */
bool wanted_inputs_include(const struct wanted_inputs *wanted, const struct input *input);

/* Whether a case names that very input of the invocation's test. */
bool wanted_inputs_name(const struct wanted_inputs *wanted, const struct invocation *invocation,
                        uint64_t key);
/* After so many of those, an invocation has no more to give; SIZE_MAX if there is no telling. */
size_t wanted_inputs_count(const struct wanted_inputs *wanted, const struct invocation *invocation);
