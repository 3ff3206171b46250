#include "engine/export/summary.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <inttypes.h>

static char *explain_refusal(const struct exported_case *exported) {
  const struct stored_case *stored = exported->stored;
  char *no_script = refusal_text(&exported->script_refusal);
  char *no_test = refusal_text(&exported->refusal);
  char *line =
      xformat("%s%s (%s, %s) is %s: %s%s%s", exported->item ? "cases/" : "A case",
              exported->item ? stored->id : "", stored->test, stored->origin,
              exported->chosen ? "kept for `symtest replay` only" : "not exported",
              text_or(no_script, ""), no_script && no_test ? ", and " : "", text_or(no_test, ""));
  free(no_script);
  free(no_test);
  return line;
}

/* Equal lines are given once, with their count. Frees them. */
static void add_refusals(strings_t *lines, struct bytes *summary) {
  struct table counts = {0}, said = {0};
  VEC_EACH (line, lines)
    ++*table_at(&counts, hash_text(*line, 0));
  VEC_EACH (line, lines) {
    uint64_t key = hash_text(*line, 0), count = table_get(&counts, key);
    if (count == 1)
      text_line(summary, "%s.", *line);
    else if (table_add(&said, key))
      text_line(summary, "%s. So it is with %" PRIu64 " more.", *line, count - 1);
  }
  table_free(&counts), table_free(&said);
  strings_free(lines);
}

struct reach {
  struct table keys;
  size_t counts[SITE_MUTANT + 1]; /* by the kind of site; the last is for all kills */
};

static void add_reach(const struct export_plan *plan, struct reach *reach, const goals_t *goals) {
  VEC_EACH (goal, goals)
    if (goal->aim != AIM_KILL_IN_PASSING)
      reach->counts[goal->aim ? SITE_MUTANT : plan_site(plan, goal->site)->kind] +=
          table_add(&reach->keys, goal->key);
}

void export_summarise(const struct export_plan *plan, struct bytes *summary) {
  const struct export_directory *directory = plan->directory;
  struct reach reached = {0}, offered = {0};
  size_t tests = 0, failing = 0, replayed = 0;
  VEC_EACH (exported, &plan->cases) {
    bool has_test = exported_case_has_test(exported);
    tests += has_test;
    failing += has_test && exported->fails;
    replayed += exported->chosen && !has_test;
    add_reach(plan, &offered, &exported->goals);
    if (has_test) add_reach(plan, &offered, exported_case_goals(exported));
    if (has_test) add_reach(plan, &reached, exported_case_goals(exported));
  }
  strings_t refusals = {0};
  /* A case that only gave way to others is no news. */
  VEC_EACH (exported, &plan->cases)
    if (!exported_case_has_test(exported) &&
        (exported->refusal.reason || exported->script_refusal.reason) &&
        (exported->chosen || !exported->target ||
         (!plan->max_tests && plan_gains_code(plan, &exported->goals, &reached.keys))))
      VEC_PUSH(&refusals, explain_refusal(exported));
  add_refusals(&refusals, summary);
  VEC_EACH (name, &directory->left)
    text_line(summary, "%s was edited, and is left as it is. Remove it to have it written anew.",
              *name);
  if (!path_below(plan->options->root, directory->path))
    text_line(summary, "The directory is outside the project, so runs will not replay its cases.");
  text_line(summary,
            "Exported %zu test%s to %s: %zu expected to fail, %zu more case%s for replay only.",
            tests, text_plural(tests), directory->path, failing, replayed, text_plural(replayed));
  text_line(summary,
            "They take %zu of the %zu branches that the cases add to the project's own tests, and "
            "meet %zu more boundar%s of comparisons.",
            reached.counts[SITE_DIRECTION], offered.counts[SITE_DIRECTION],
            reached.counts[SITE_BOUNDARY], reached.counts[SITE_BOUNDARY] == 1 ? "y" : "ies");
  if (reached.counts[SITE_MUTANT])
    text_line(summary, "They kill %zu mutant%s that the project's own tests were not seen to kill.",
              reached.counts[SITE_MUTANT], text_plural(reached.counts[SITE_MUTANT]));
  if (!directory->changed) text_line(summary, "No test has changed.");
  table_free(&reached.keys);
  table_free(&offered.keys);
}
