#include "engine/export/plan.h"

#include "support/text.h"

#include <inttypes.h>
#include <string.h>

bool exported_case_is_written(const struct exported_case *exported) {
  return exported->chosen && ((exported->test && !exported->test->is_refused) ||
                              (exported->wants_script && !exported->script_refusal.reason) ||
                              exported_case_has_test(exported));
}

bool exported_case_can_share_test(const struct exported_case *exported) {
  const struct test *test = exported->test;
  return test && !test->stands_alone && !exported->stored->finding && !exported->fails &&
         !exported->difference && !test->draft.fixture && !test->draft.setup &&
         !test->draft.teardown;
}

const goals_t *exported_case_goals(const struct exported_case *exported) {
  return exported->test ? &exported->test->goals : &exported->goals;
}

size_t plan_gain(const struct export_plan *plan, const goals_t *goals,
                 const struct table *reached) {
  size_t gain = 0;
  VEC_EACH (goal, goals)
    if (goal->aim != AIM_KILL_IN_PASSING && !table_get(reached, goal->key))
      gain += site_has_switch(plan_site(plan, goal->site)->kind) ? 1 : EXPORT_BRANCH_WEIGHT;
  return gain;
}

bool plan_gains_code(const struct export_plan *plan, const goals_t *goals,
                     const struct table *reached) {
  VEC_EACH (goal, goals)
    if (!table_get(reached, goal->key) && !site_has_switch(plan_site(plan, goal->site)->kind))
      return true;
  return false;
}

void plan_leave_out(struct export_plan *plan, uint32_t site) {
  table_add(&plan->known, goal_key(plan->options->sites.of[VARIANT_COVERAGE], site));
  table_add(&plan->known, kill_key(plan->options->sites.of[VARIANT_COVERAGE], site));
}

struct exported_case *plan_find(const struct export_plan *plan, const char *id) {
  VEC_EACH (exported, &plan->cases)
    if (strcmp(exported->stored->id, id) == 0) return exported;
  return NULL;
}

struct exported_case *plan_add(struct export_plan *plan, struct stored_case stored,
                               struct target *target) {
  struct exported_case *equal = plan_find(plan, stored.id);
  if (equal) {
    case_free(&stored);
    return equal;
  }
  struct stored_case *copy = xmemdup(&stored, sizeof stored);
  VEC_PUSH(&plan->made, copy);
  VEC_PUSH(&plan->cases, (struct exported_case){copy, .target = target});
  return &plan->cases.items[plan->cases.count - 1];
}

void exported_case_found_in(struct exported_case *exported, const json_t *unit) {
  *(json_object_get(unit, "source") ? &exported->has_calls : &exported->has_script) = true;
  exported->chosen = true;
}

/* "1b2c3d4e 5f607182L", where L marks a leak; or null if there are none. */
static char *list_kills(const goals_t *goals) {
  struct bytes text = {0};
  VEC_EACH (goal, goals)
    if (goal->aim == AIM_KILL || goal->aim == AIM_KILL_BY_LEAK)
      bytes_printf(&text, "%s%08" PRIx64 "%s", text.size ? " " : "", goal->key >> 32,
                   goal->aim == AIM_KILL_BY_LEAK ? "L" : "");
  return (char *)text.data;
}

void exported_case_recall_kills(struct exported_case *exported, const json_t *test) {
  const char *at = text_or(json_string_value(json_object_get(test, "kills")), "");
  for (char *end = NULL;; at = end + (*end == 'L')) {
    uint64_t key = kill_key_of_half(strtoul(at, &end, 16));
    if (end == at) return;
    goals_add(&exported->old_kills,
              (struct test_goal){key, .aim = *end == 'L' ? AIM_KILL_BY_LEAK : AIM_KILL});
  }
}

void exported_case_register(struct exported_case *exported, json_t *unit, const char *script) {
  char *kills = list_kills(exported_case_goals(exported));
  json_array_append_new(json_object_get(unit, "tests"),
                        json_pack("{s:s, s:s, s:s, s:b, s:s*, s:s*}", "test", exported->name,
                                  "case", exported->stored->id, "script", script, "fails",
                                  exported->fails, "difference", exported->difference, "kills",
                                  kills));
  free(kills);
  exported_case_found_in(exported, unit);
}

void export_plan_free(struct export_plan *plan) {
  VEC_EACH (exported, &plan->cases) {
    free(exported->name);
    free(exported->purpose);
    free(exported->circumstance);
    free(exported->difference);
    frame_free(&exported->place);
    refusal_free(&exported->refusal);
    refusal_free(&exported->script_refusal);
    test_destroy(exported->test);
    VEC_FREE(&exported->goals);
    VEC_FREE(&exported->offered);
    VEC_FREE(&exported->old_kills);
  }
  VEC_EACH (made, &plan->made) {
    case_free(*made);
    free(*made);
  }
  VEC_FREE(&plan->made);
  VEC_FREE(&plan->cases);
  table_free(&plan->known);
  table_free(&plan->favoured);
}
