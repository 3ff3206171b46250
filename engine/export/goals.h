/* A goal is something in the library that a test can reach: a function's entry, a direction of a
 * branch, or a side of a comparison's boundary. It is a site of the coverage variant, but the same
 * in every program that has a copy of that code. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "engine/execute/run.h"
#include "engine/execute/target.h"
#include "support/table.h"

struct test_goal {
  uint64_t key;
  uint32_t site; /* one of the copies */
};

typedef VEC(struct test_goal) goals_t; /* in the order of their keys, each once */

/* 0 for a site that is no goal, such as one outside the library. */
uint64_t goal_key(const struct sites *sites, uint32_t site);

/* The keys of the sites that are not 0 in `covered`. */
struct table goals_covered(const struct sites *sites, const struct bytes *covered);

/* Those that a run in MODE_COVERAGE reached, but for the `known` keys. */
goals_t goals_of_run(const struct sites *sites, const struct run *run, const struct table *known);

/* Whether a run's calls succeed as those of the unchanged input do; or in a program with no test
 * code, whether it has that input's status. A call that fails anyway shows little of its work. */
bool run_ends_well(const struct target *target, const struct run *run);

bool goals_have(const goals_t *goals, uint64_t key);
bool goals_include(const goals_t *goals, const goals_t *others);
