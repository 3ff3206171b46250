#include "engine/export/plan.h"

void exported_case_found_in(struct exported_case *exported, const json_t *unit) {
  *(json_object_get(unit, "source") ? &exported->has_calls : &exported->has_script) = true;
  exported->is_weak |= json_is_true(json_object_get(unit, "thin"));
  exported->chosen = true;
}

void exported_case_register(struct exported_case *exported, json_t *unit, const char *script) {
  json_array_append_new(json_object_get(unit, "tests"),
                        json_pack("{s:s, s:s, s:s, s:b}", "test", exported->name, "case",
                                  exported->stored->id, "script", script, "fails",
                                  exported->fails));
  exported_case_found_in(exported, unit);
}

void export_plan_free(struct export_plan *plan) {
  VEC_EACH (exported, &plan->cases) {
    free(exported->name);
    free(exported->purpose);
    refusal_free(&exported->refusal);
    refusal_free(&exported->script_refusal);
    VEC_FREE(&exported->sites);
  }
  VEC_FREE(&plan->cases);
}
