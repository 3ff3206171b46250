#include "engine/export/old_units.h"

#include "support/text.h"

#include <string.h>

/* The case of a test in the manifest, or null. */
static struct exported_case *case_of(const struct export_plan *plan, const json_t *test) {
  return plan_find(plan, text_or(json_string_value(json_object_get(test, "case")), ""));
}

void old_units_recall(struct export_plan *plan) {
  const char *name = NULL;
  json_t *unit = NULL, *test = NULL;
  size_t i = 0;
  json_object_foreach (export_directory_old_units(plan->directory), name, unit)
    json_array_foreach (json_object_get(unit, "tests"), i, test) {
      struct exported_case *exported = case_of(plan, test);
      const char *difference = json_string_value(json_object_get(test, "difference"));
      if (!exported) continue;
      exported_case_recall_kills(exported, test);
      exported->had_script |= !json_object_get(unit, "source") && !json_object_get(unit, "thin");
      if (difference && !exported->difference) exported->difference = xstrdup(difference);
    }
}

static void keep(struct export_plan *plan, const char *name, json_t *unit) {
  json_t *test = NULL;
  size_t i = 0;
  export_directory_keep_unit(plan->directory, unit);
  json_array_foreach (json_object_get(unit, "tests"), i, test) {
    struct exported_case *exported = case_of(plan, test);
    if (exported) exported_case_found_in(exported, unit);
  }
  VEC_EACH (exported, &plan->cases) {
    if (!exported->test || strcmp(exported->test->host->name, name) != 0) continue;
    test_destroy(exported->test);
    exported->test = NULL;
    refusal_set(&exported->refusal, REFUSAL_UNIT_IS_KEPT, name);
  }
}

void old_units_keep_edited(struct export_plan *plan, struct bytes *summary) {
  const char *name = NULL;
  json_t *unit = NULL;
  json_object_foreach (export_directory_old_units(plan->directory), name, unit) {
    const char *edited = export_directory_edited_file(plan->directory, unit);
    if (!edited) continue;
    text_line(summary, "%s was edited, and is left as it is.", edited);
    keep(plan, name, unit);
  }
}

static const struct exported_case *unwritable_case_in(const struct export_plan *plan,
                                                      const json_t *unit) {
  const json_t *tests = json_object_get(unit, "tests");
  for (size_t i = 0; i < json_array_size(tests); i++) {
    const struct exported_case *exported = case_of(plan, json_array_get(tests, i));
    if (exported && exported->committed && !exported_case_is_written(exported)) return exported;
  }
  return NULL;
}

void old_units_keep_unwritable(struct export_plan *plan, struct bytes *summary) {
  const char *name = NULL;
  json_t *unit = NULL;
  json_object_foreach (export_directory_old_units(plan->directory), name, unit) {
    const struct exported_case *lost = unwritable_case_in(plan, unit);
    if (!lost || json_object_get(plan->directory->units, name)) continue;
    char *reason = refusal_text(lost->refusal.reason ? &lost->refusal : &lost->script_refusal);
    text_line(summary, "%s is left as it is until cases/%s is removed: %s.", name, lost->stored->id,
              text_or(reason, "it has no test"));
    free(reason);
    keep(plan, name, unit);
  }
}
