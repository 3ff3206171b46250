#include "engine/export/reasons.h"

#include "engine/export/conditions.h"
#include "engine/export/mutants/wording.h"
#include "engine/export/test_names.h"
#include "support/hash.h"
#include "support/text.h"

#include <string.h>

struct reasoner {
  struct export_plan *plan;
  struct table sharers;  /* for each goal, how many tests reach it */
  struct table taken;    /* the keys of the goals that are some test's reason */
  struct table purposes; /* for the hash of each, how many tests have it */
};

struct reason {
  struct test_goal goal;
  struct condition condition;
  uint64_t rank; /* higher is better */
};

static bool is_in_subject(const struct exported_case *exported, const struct site_info *site) {
  if (!exported->test) return false;
  char *subject = subject_words(&exported->test->draft, false);
  char *mangled = xformat("%zu%s", strlen(subject), subject);
  bool is_in = !strcmp(site->function, subject) || strstr(site->function, mangled);
  free(mangled);
  free(subject);
  return is_in;
}

/* With its class, but no namespace, template arguments or parameters. */
static char *short_function(const char *name) {
  char *whole = symbolizer_demangle(name);
  struct bytes text = bytes_copy("", 0);
  const char *at = text_or(text_after(whole, "(anonymous namespace)::"), whole);
  for (int depth = 0; *at && (depth || *at != '(') && !text_after(at, "operator"); at++) {
    depth += *at == '<' || *at == '[';
    if (!depth && *at == ' ') bytes_resize(&text, 0); /* that was a template's result */
    if (!depth && *at != ' ') bytes_append(&text, at, 1);
    depth -= *at == '>' || *at == ']';
  }
  bytes_append(&text, at, strcspn(at, "("));
  const char *start = bytes_text(&text);
  for (const char *next; (next = strstr(start, "::")) && strstr(next + 2, "::");)
    start = next + 2;
  char *function = xstrdup(start);
  bytes_free(&text);
  free(whole);
  return function;
}

/* No line is named, since its number would soon be wrong. `ordinal` is as in conditions.h. */
static char *describe(const struct site_info *site, const char *clause, unsigned ordinal) {
  static const char *const endings[] = {"th", "st", "nd", "rd"};
  char *function = short_function(site->function), *purpose = NULL;
  const char *quoted = clause ? strchr(clause, '`') : NULL;
  if (site->kind == SITE_ENTRY)
    purpose = xformat("Covers %s().", function);
  else if (!clause)
    purpose = xformat("Covers one more %s of %s().",
                      site->kind == SITE_BOUNDARY ? "boundary" : "branch", function);
  else if (!ordinal)
    purpose = xformat("Covers %s() where %s.", function, clause);
  else
    purpose =
        xformat("Covers %s() where %.*sthe %u%s %s.", function, (int)(quoted - clause), clause,
                ordinal, endings[ordinal % 10 < 4 && ordinal / 10 != 1 ? ordinal % 10 : 0], quoted);
  free(function);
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
  rank = rank << 1 | (condition->clause != NULL);
  rank = rank << 1 | is_own;
  rank = rank << 1 | (site->kind == SITE_DIRECTION);
  rank = rank << 16 | site->behind;
  return rank << 24 | (0xffffff - (site->line & 0xffffff));
}

static struct reason reason_of(const struct reasoner *reasoner,
                               const struct exported_case *exported, struct test_goal goal) {
  struct sites *sites = reasoner->plan->options->sites.of[VARIANT_COVERAGE];
  char *function = short_function(sites_at(sites, goal.site)->function);
  struct condition condition =
      goal.aim ? mutant_wording(sites, goal.site, function) : condition_of_site(sites, goal.site);
  free(function);
  return (struct reason){goal, condition, rank_of(reasoner, exported, goal, &condition)};
}

static void choose_reason(struct reasoner *reasoner, struct exported_case *exported) {
  const struct sites *sites = reasoner->plan->options->sites.of[VARIANT_COVERAGE];
  struct reason best = {0};
  VEC_EACH (goal, exported_case_goals(exported)) {
    if (goal->aim == AIM_KILL_IN_PASSING || table_get(&reasoner->taken, goal->key)) continue;
    struct reason reason = reason_of(reasoner, exported, *goal);
    bool is_better = reason.rank > best.rank;
    condition_free(is_better ? &best.condition : &reason.condition);
    if (is_better) best = reason;
  }
  if (!best.rank) return;
  const struct site_info *site = sites_at(sites, best.goal.site);
  char *clause = best.condition.clause;
  free(exported->purpose), free(exported->place.function);
  exported->reason = best.goal;
  exported->circumstance = best.condition.words;
  exported->place.function = short_function(site->function);
  if (!best.goal.aim)
    exported->purpose =
        describe(site, clause, clause ? condition_ordinal(sites, best.goal.site, clause) : 0);
  else if (clause)
    exported->purpose = xformat("Checks %s.", clause);
  else
    exported->purpose = xformat("Checks one more path through %s().", exported->place.function);
  table_add(&reasoner->taken, best.goal.key);
  free(clause);
}

/* Overloads, and the comparisons within one macro, come to the same words. */
static void tell_apart(struct reasoner *reasoner, struct exported_case *exported) {
  uint64_t *count = table_at(&reasoner->purposes, hash_text(exported->purpose, 0));
  if (!(*count)++) return;
  char *common = exported->purpose;
  exported->purpose = xformat("%.*s (case %u).", (int)strlen(common) - 1, common, (unsigned)*count);
  free(common);
}

static void give_reason(struct reasoner *reasoner, struct exported_case *exported) {
  if (exported->difference && !exported->fails)
    exported->purpose = xstrdup(exported->difference);
  else if (exported->stored->finding && !exported->fails)
    exported->purpose = xformat("This once caused a %s.", exported->stored->finding);
  else if (!exported->fails)
    choose_reason(reasoner, exported);
  if (!exported->purpose) exported->purpose = xstrdup("Other tests now reach all that this does.");
  tell_apart(reasoner, exported);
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
