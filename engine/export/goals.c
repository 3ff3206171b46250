#include "engine/export/goals.h"

#include "support/hash.h"
#include "support/tuning.h"

#include <string.h>

/* A function's directions follow its entry in the order of its code, in each copy of it. Its
 * boundaries are together too, but elsewhere. */
static uint32_t count_earlier_on_line(const struct sites *sites, uint32_t site) {
  const struct site_info *info = sites_at(sites, site);
  uint32_t earlier = 0;
  for (const struct site_info *other = info; site-- && other->kind != SITE_ENTRY;) {
    other = sites_at(sites, site);
    if (info->kind == SITE_BOUNDARY && other->function != info->function) break;
    earlier += other->line == info->line && other->kind == info->kind;
  }
  return earlier;
}

uint64_t goal_key(const struct sites *sites, uint32_t site) {
  const struct site_info *info = sites_at(sites, site);
  if (!info || info->role != ROLE_LIBRARY || !(info->has_counter || info->kind == SITE_BOUNDARY))
    return 0;
  uint64_t place = hash_number(info->line, hash_text(info->function, hash_text(info->file, 0)));
  place = hash_number(info->detail.column, hash_number(info->kind, place));
  return hash_number(count_earlier_on_line(sites, site), place) | 1;
}

uint64_t kill_key(const struct sites *sites, uint32_t site) {
  const struct site_info *info = sites_at(sites, site);
  bool is_mutant = info && (info->kind == SITE_MUTANT ||
                            (info->kind == SITE_BOUNDARY && test_is_ordering(info->detail.test)));
  return is_mutant ? kill_key_of_half(info->hash >> 32) : 0;
}

struct table kills_met(const struct sites *sites, const struct run *run) {
  struct table met = {0};
  for (uint32_t i = run->mutant_count + run->boundary_count; i-- > 0;) {
    uint32_t site = run_switch_at(run, i);
    if (kill_key(sites, site)) *table_at(&met, kill_key(sites, site)) = site + 1;
  }
  return met;
}

uint64_t mutant_cost_limit(uint64_t cost) {
  return RUN_COST_FACTOR * cost + MUTANTS_COST_ALLOWANCE;
}

struct table goals_covered(const struct sites *sites, const struct bytes *covered) {
  struct table keys = {0};
  for (uint32_t site = 0; site < covered->size; site++)
    if (covered->data[site]) table_add(&keys, goal_key(sites, site));
  return keys;
}

static int by_key(const void *a, const void *b) {
  uint64_t first = ((const struct test_goal *)a)->key, second = ((const struct test_goal *)b)->key;
  return (first > second) - (first < second);
}

goals_t goals_of_run(const struct sites *sites, const struct run *run, const struct table *known) {
  goals_t goals = {0};
  struct table seen = {0};
  for (uint32_t i = 0; i < run->hit_count + run->boundary_count; i++) {
    uint32_t site =
        i < run->hit_count ? run->hits[i].site : run->boundaries[i - run->hit_count].site;
    struct test_goal goal = {goal_key(sites, site), .site = site};
    if (goal.key && !table_get(known, goal.key) && table_add(&seen, goal.key))
      VEC_PUSH(&goals, goal);
  }
  table_free(&seen);
  VEC_SORT(&goals, by_key);
  return goals;
}

bool run_ends_well(const struct target *target, const struct run *run) {
  return run->calls.count ? !run->calls.went_wrong
                          : run->result.status == target->baselines[MODE_COVERAGE].status;
}

bool run_could_be_test(const struct run *run, struct failure failure) {
  return outcome_is_normal(run->result.outcome) && !run->result.breach &&
         (!failure.place || run->failures->summary.has_happened);
}

void goals_add(goals_t *goals, struct test_goal goal) {
  size_t at = goals->count;
  while (at && goals->items[at - 1].key >= goal.key)
    at--;
  if (at == goals->count || goals->items[at].key != goal.key) {
    VEC_PUSH(goals, goal);
    memmove(goals->items + at + 1, goals->items + at, (goals->count - 1 - at) * sizeof goal);
  }
  goals->items[at] = goal;
}

void goals_add_all(goals_t *goals, const goals_t *others) {
  VEC_EACH (goal, others)
    goals_add(goals, *goal);
}

void goals_remove(goals_t *goals, const goals_t *others) {
  size_t kept = 0;
  VEC_EACH (goal, goals)
    if (!goals_have(others, goal->key)) goals->items[kept++] = *goal;
  goals->count = kept;
}

goals_t goals_with_aim(const goals_t *goals, enum aim aim) {
  goals_t found = {0};
  VEC_EACH (goal, goals)
    if (goal->aim == aim) VEC_PUSH(&found, *goal);
  return found;
}

const struct test_goal *goals_find(const goals_t *goals, uint64_t key) {
  return VEC_FIND(goals, &(struct test_goal){.key = key}, by_key);
}

bool goals_have_aim(const goals_t *goals, enum aim aim) {
  VEC_EACH (goal, goals)
    if (goal->aim == aim) return true;
  return false;
}

bool goals_have_code(const struct sites *sites, const goals_t *goals) {
  VEC_EACH (goal, goals)
    if (!site_has_switch(sites_at(sites, goal->site)->kind)) return true;
  return false;
}

bool goals_have_kills(const goals_t *goals) {
  VEC_EACH (goal, goals)
    if (goal->aim) return true;
  return false;
}

bool goals_have(const goals_t *goals, uint64_t key) { return goals_find(goals, key); }

bool goals_include(const goals_t *goals, const goals_t *others) {
  VEC_EACH (goal, others)
    if (goal->aim != AIM_KILL_IN_PASSING && !goals_have(goals, goal->key)) return false;
  return true;
}
