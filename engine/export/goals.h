/* A goal is something in the library that a test can reach: a function's entry, a direction of a
 * branch, or a side of a comparison's boundary. It is a site of the coverage variant, but the same
 * in every program that has a copy of that code. To kill a mutant is a goal too. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "engine/execute/run.h"
#include "engine/execute/target.h"
#include "support/table.h"

enum aim {
  AIM_REACH,
  AIM_KILL,            /* a mutant that the project's tests leave alive */
  AIM_KILL_BY_LEAK,    /* one of those, which only leaves memory allocated */
  AIM_KILL_IN_PASSING, /* one that they may well kill too, so it is worth no test and no check */
};

struct test_goal {
  uint64_t key;
  uint32_t site; /* one of the copies */
  enum aim aim;
};

typedef VEC(struct test_goal) goals_t; /* in the order of their keys, each once */

/* 0 for a site that is no goal, such as one outside the library. */
uint64_t goal_key(const struct sites *sites, uint32_t site);

/* For a mutant, or the boundary of a comparison; 0 for any other site. It is the same in every
 * checkout, and only its upper half says anything. */
uint64_t kill_key(const struct sites *sites, uint32_t site);
static inline uint64_t kill_key_of_half(uint32_t half) { return (uint64_t)half << 32 | 2; }

/* For the kill_key of each mutant that a run in MODE_COVERAGE met, its site plus 1. */
struct table kills_met(const struct sites *sites, const struct run *run);

/* Past this cost, a mutant is taken to hang a run that costs so much without it. */
uint64_t mutant_cost_limit(uint64_t cost);

/* The keys of the sites that are not 0 in `covered`. */
struct table goals_covered(const struct sites *sites, const struct bytes *covered);

/* Those that a run in MODE_COVERAGE reached, but for the `known` keys. */
goals_t goals_of_run(const struct sites *sites, const struct run *run, const struct table *known);

/* Whether a run's calls succeed as those of the unchanged input do; or in a program with no test
 * code, whether it has that input's status. A call that fails anyway shows little of its work. */
bool run_ends_well(const struct target *target, const struct run *run);

/* Whether it ended normally, broke no relation, and met the failure if there is one. */
bool run_could_be_test(const struct run *run, struct failure failure);

/* Each takes the place of one with that key. */
void goals_add(goals_t *goals, struct test_goal goal);
void goals_add_all(goals_t *goals, const goals_t *others);
void goals_remove(goals_t *goals, const goals_t *others);
goals_t goals_with_aim(const goals_t *goals, enum aim aim);

const struct test_goal *goals_find(const goals_t *goals, uint64_t key);
bool goals_have_aim(const goals_t *goals, enum aim aim);
/* Whether any is a function's entry or a direction. */
bool goals_have_code(const struct sites *sites, const goals_t *goals);
bool goals_have_kills(const goals_t *goals);
bool goals_have(const goals_t *goals, uint64_t key);
/* Mutants that are killed in passing do not count. */
bool goals_include(const goals_t *goals, const goals_t *others);
