#include "engine/export/reasons.h"

#include "engine/export/conditions.h"
#include "engine/export/escape.h"
#include "engine/export/mutants/wording.h"
#include "engine/export/test_names.h"
#include "support/hash.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

struct reasoner {
  struct export_plan *plan;
  struct table sharers;  /* for each goal, how many tests reach it */
  struct table taken;    /* the keys of the goals that are some test's reason */
  struct table purposes; /* the hashes of those so far */
};

struct reason {
  struct test_goal goal;
  char *purpose, *circumstance;
  uint64_t rank; /* higher is better */
};

static void reason_free(struct reason *reason) {
  free(reason->purpose);
  free(reason->circumstance);
}

static bool is_in_subject(const struct exported_case *exported, const struct site_info *site) {
  if (!exported->test) return false;
  char *subject = subject_words(&exported->test->draft);
  char *mangled = xformat("%zu%s", strlen(subject), subject);
  bool is_in = !strcmp(site->function, subject) || strstr(site->function, mangled);
  free(mangled);
  free(subject);
  return is_in;
}

static char *describe(const struct export_plan *plan, const struct site_info *site,
                      const char *clause) {
  char *file = escape_path(plan->options->root, site->file), *purpose = NULL;
  if (site->kind == SITE_ENTRY) {
    char *function = symbolizer_demangle(site->function);
    purpose = xformat("Newly calls %s, at %s:%" PRIu32 ".", function, file, site->line);
    free(function);
  } else if (clause) {
    purpose = xformat("Newly reaches %s:%" PRIu32 ", where %s.", file, site->line, clause);
  } else {
    purpose = xformat("Newly %s at %s:%" PRIu32 ".",
                      site->kind == SITE_BOUNDARY ? "meets a boundary" : "takes a branch", file,
                      site->line);
  }
  free(file);
  return purpose;
}

/* What no other test reaches comes first; then the call of the test's own
 * function, and then a condition that can be named, with much code behind it. */
static uint64_t rank_of(const struct reasoner *reasoner, const struct exported_case *exported,
                        struct test_goal goal, const struct condition *condition) {
  const struct site_info *site = plan_site(reasoner->plan, goal.site);
  bool is_own = is_in_subject(exported, site);
  uint64_t rank = table_get(&reasoner->sharers, goal.key) == 1;
  rank = rank << 1 | (site->kind == SITE_ENTRY && is_own && !exported->stored->failure.place);
  rank = rank << 1 | (condition->words != NULL);
  rank = rank << 1 | (site->kind == SITE_DIRECTION);
  rank = rank << 16 | site->behind;
  return (rank << 1 | is_own) << 24 | (0xffffff - (site->line & 0xffffff));
}

static struct reason reason_of_kill(const struct reasoner *reasoner,
                                    const struct exported_case *exported, struct test_goal goal) {
  const struct export_plan *plan = reasoner->plan;
  struct condition wording = mutant_wording(plan->options->sites.of[VARIANT_COVERAGE], goal.site);
  char *function = symbolizer_demangle(plan_site(plan, goal.site)->function);
  struct reason reason = {goal, xformat("Fails if %s %s.", function, wording.clause), wording.words,
                          rank_of(reasoner, exported, goal, &wording)};
  free(function);
  free(wording.clause);
  return reason;
}

static struct reason reason_of(const struct reasoner *reasoner,
                               const struct exported_case *exported, struct test_goal goal) {
  const struct export_plan *plan = reasoner->plan;
  if (goal.aim) return reason_of_kill(reasoner, exported, goal);
  struct condition condition =
      condition_of_site(plan->options->sites.of[VARIANT_COVERAGE], goal.site);
  struct reason reason = {goal, describe(plan, plan_site(plan, goal.site), condition.clause),
                          condition.words, rank_of(reasoner, exported, goal, &condition)};
  free(condition.clause);
  return reason;
}

static void choose_reason(struct reasoner *reasoner, struct exported_case *exported) {
  struct reason best = {0};
  VEC_EACH (goal, exported_case_goals(exported)) {
    if (goal->aim == AIM_KILL_IN_PASSING || table_get(&reasoner->taken, goal->key)) continue;
    struct reason reason = reason_of(reasoner, exported, *goal);
    if (table_get(&reasoner->purposes, hash_text(reason.purpose, 0))) reason.rank = 1;
    bool is_better = reason.rank > best.rank;
    reason_free(is_better ? &best : &reason);
    if (is_better) best = reason;
  }
  if (!best.rank) return;
  free(exported->purpose);
  exported->reason = best.goal;
  exported->purpose = best.purpose;
  exported->circumstance = best.circumstance;
  table_add(&reasoner->taken, best.goal.key);
}

static void give_reason(struct reasoner *reasoner, struct exported_case *exported) {
  if (exported->difference && !exported->fails)
    exported->purpose = xstrdup(exported->difference);
  else if (exported->stored->finding && !exported->fails)
    exported->purpose = xformat("This once caused a %s.", exported->stored->finding);
  else if (!exported->fails)
    choose_reason(reasoner, exported);
  if (!exported->purpose) exported->purpose = xstrdup("Other tests now reach all that this does.");
  if (!table_add(&reasoner->purposes, hash_text(exported->purpose, 0))) {
    char *common = exported->purpose;
    exported->purpose =
        xformat("%.*s (case %s).", (int)strlen(common) - 1, common, exported->stored->id);
    free(common);
  }
}

/* Those with few goals choose first. */
static int by_goal_count(const void *a, const void *b) {
  const struct exported_case *first = *(void *const *)a, *second = *(void *const *)b;
  size_t left = exported_case_goals(first)->count, right = exported_case_goals(second)->count;
  return left != right ? (left > right) - (left < right)
                       : strcmp(first->stored->id, second->stored->id);
}

void reasons_assign(struct export_plan *plan) {
  struct reasoner reasoner = {.plan = plan};
  case_list_t cases = {0};
  VEC_EACH (exported, &plan->cases) {
    if (!exported_case_is_written(exported)) continue;
    VEC_EACH (goal, exported_case_goals(exported))
      ++*table_at(&reasoner.sharers, goal->key);
    if (!exported_case_has_test(exported)) VEC_PUSH(&cases, exported);
  }
  VEC_SORT(&cases, by_goal_count);
  VEC_EACH (exported, &cases)
    give_reason(&reasoner, *exported);
  VEC_FREE(&cases);
  table_free(&reasoner.sharers);
  table_free(&reasoner.taken);
  table_free(&reasoner.purposes);
}
