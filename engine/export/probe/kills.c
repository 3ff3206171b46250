#include "engine/export/probe/kills.h"

#include "engine/export/probe/accessors.h"

#include <string.h>

/* A run with no mutant, for the others to be compared with. */
struct plain_run {
  struct probed_values values;
  struct table sites; /* for the key of each mutant that it met, the site plus 1 */
  uint64_t cost_limit;
};

static struct plain_run run_plain(struct settler *settler) {
  struct trial_result result = settler_run(settler, MODE_COVERAGE, (struct run_options){0});
  struct plain_run plain = {settler->values,
                            .cost_limit = mutant_cost_limit(result.run.result.cost)};
  settler->values = (struct probed_values){0};
  if (result.has_passed)
    plain.sites =
        kills_met(settler->request->trial->options->sites.of[VARIANT_COVERAGE], &result.run);
  return plain;
}

static void plain_run_free(struct plain_run *plain) {
  values_free(&plain->values);
  table_free(&plain->sites);
}

static bool differs(const struct settler *settler, const struct plain_run *plain, size_t index) {
  const struct probed_value *before = &plain->values.of_line[index],
                            *after = &settler->values.of_line[index];
  if (!settler_checks(settler, index) || !value_is_known(before)) return false;
  return settler->draft->lines.items[index].is_truth && value_is_known(after)
             ? value_is_blank(before) != value_is_blank(after)
             : !values_equal(before, after);
}

/* Leaves the mutated run's values, from which it can be told which lines showed that. */
static bool kills(struct settler *settler, const struct plain_run *plain, struct test_goal goal) {
  uint32_t mutant = table_get(&plain->sites, goal.key);
  if (!mutant) return false;
  struct trial_result result = settler_run(settler, MODE_COVERAGE,
                                           (struct run_options){.cost_limit = plain->cost_limit,
                                                                .cpu_limit_ms = MUTANTS_CPU_MS,
                                                                .mutant = mutant});
  if (result.run.result.outcome > OUTCOME_FAULT) return false;
  bool is_killed = !result.has_passed;
  for (size_t i = 0; i < settler->draft->lines.count; i++)
    is_killed |= differs(settler, plain, i);
  return is_killed;
}

void kills_measure(struct settler *settler, const goals_t *wanted, goals_t *killed) {
  if (!goals_have_kills(wanted)) return;
  struct plain_run plain = run_plain(settler);
  VEC_EACH (goal, wanted)
    if (goal->aim && kills(settler, &plain, *goal)) goals_add(killed, *goal);
  plain_run_free(&plain);
}

/* A single value says more plainly than a printout what is wrong. SIZE_MAX if no line does. */
static size_t line_that_shows(const struct settler *settler, const struct plain_run *plain) {
  size_t found = SIZE_MAX;
  for (size_t i = 0; i < settler->draft->lines.count && i <= settler->values.last_begun; i++) {
    const struct draft_line *line = &settler->draft->lines.items[i];
    if (line->use != GROUP_ACCESSOR || !differs(settler, plain, i)) continue;
    if (!line->is_printout) return i;
    if (found == SIZE_MAX) found = i;
  }
  return found;
}

/* An object has one printout at most. False if it has one that is needed already. */
static bool make_room(const struct draft *draft, size_t index, uint8_t *is_on,
                      const uint8_t *is_needed) {
  const struct draft_line *line = &draft->lines.items[index];
  for (size_t i = 0; line->is_printout && line->object && i < draft->lines.count; i++) {
    const struct draft_line *other = &draft->lines.items[i];
    if (i == index || !is_on[i] || !other->is_printout || other->object != line->object) continue;
    if (is_needed[i]) return false;
    group_set(draft, is_on, i, false);
  }
  return true;
}

void kills_add_checks(struct settler *settler, const uint8_t *can_be_on) {
  const struct draft *draft = settler->draft;
  goals_t wanted = goals_with_aim(settler->request->goals, AIM_KILL), killed = {0};
  kills_measure(settler, &wanted, &killed);
  if (killed.count < wanted.count) {
    uint8_t *chosen = xmemdup(settler->is_on, draft->lines.count);
    uint8_t *is_needed = xcalloc(draft->lines.count + 1, 1);
    for (size_t i = 0; i < draft->lines.count; i++)
      settler->is_on[i] |= can_be_on[i];
    struct plain_run plain = run_plain(settler);
    size_t room = MUTANTS_ADDED_CHECKS;
    VEC_EACH (goal, &wanted) {
      if (!room || goals_have(&killed, goal->key) || !kills(settler, &plain, *goal)) continue;
      size_t line = line_that_shows(settler, &plain);
      if (line == SIZE_MAX || !make_room(draft, line, chosen, is_needed)) continue;
      room -= !chosen[line];
      is_needed[line] = true;
      group_set(draft, chosen, line, true);
    }
    memcpy(settler->is_on, chosen, draft->lines.count);
    plain_run_free(&plain);
    free(is_needed);
    free(chosen);
  }
  VEC_FREE(&killed);
  VEC_FREE(&wanted);
}
