#include "engine/export/mutants/analysis.h"

#include "engine/export/examine.h"
#include "engine/export/favour.h"
#include "engine/export/mutants/killers.h"
#include "engine/export/mutants/oracle.h"
#include "engine/export/mutants/suite.h"
#include "engine/export/mutants/variations.h"
#include "support/hash.h"
#include "support/progress.h"

struct mutation_analysis {
  struct export_plan *plan;
  struct mutant_table table;
  struct suite_trials *suite;
  const struct inventory *inventory;
  tried_programs_t pool; /* of the cases that were not chosen at first */
  unsigned offers;       /* that have been made. Only the second is to doubtful programs too */
  size_t credited;       /* so many of the plan's cases have had their turn at that */
  uint8_t *is_hopeless;  /* for each mutant: no program of the pool has been seen to kill it */
  struct table spent, scripted; /* as in struct killer_search */
  uint64_t work_left;
};

struct mutation_analysis *mutation_analysis_create(struct export_plan *plan,
                                                   const struct inventory *inventory,
                                                   const struct bytes *suite_covered) {
  struct mutation_analysis analysis = {
      plan,
      mutant_table_create(plan->options->sites.of[VARIANT_COVERAGE], &plan->known, suite_covered),
      suite_trials_create(plan->options, inventory), .inventory = inventory};
  analysis.is_hopeless = xcalloc(analysis.table.all.count + 1, 1);
  return xmemdup(&analysis, sizeof analysis);
}

void mutation_analysis_destroy(struct mutation_analysis *analysis) {
  if (!analysis) return;
  suite_trials_destroy(analysis->suite);
  programs_free(&analysis->pool);
  mutant_table_free(&analysis->table);
  free(analysis->is_hopeless);
  table_free(&analysis->spent);
  table_free(&analysis->scripted);
  free(analysis);
}

/* A test's input seldom shows a failure as plainly as new calls do. */
static bool is_usable(const struct export_plan *plan, const struct exported_case *exported) {
  if (plan->prefers_new_calls && exported->stored->failure.place && exported->target &&
      !exported->target->input->kind->is_sequence && !exported->old_kills.count)
    return false;
  return exported->target && !exported->refusal.reason && !exported->fails &&
         exported->stored->bytes.size <= MUTANTS_MAX_CASE_BYTES &&
         (exported->old_kills.count || target_is_favoured(plan, exported->target));
}

/* For each mutant, whether it still lacks a test. */
static uint8_t *list_open(const struct mutation_analysis *analysis) {
  const struct mutant_table *table = &analysis->table;
  uint8_t *is_open = xcalloc(table->all.count + 1, 1);
  for (size_t i = 0; i < table->all.count; i++)
    is_open[i] = table->all.items[i].fate != SUITE_KILLS && !analysis->is_hopeless[i];
  VEC_EACH (exported, &analysis->plan->cases) {
    if (!exported_case_is_written(exported) && !exported_case_awaits_draft(exported)) continue;
    VEC_EACH (goal, exported_case_goals(exported)) {
      const struct mutant *mutant = goal->aim ? mutant_table_find(table, goal->key) : NULL;
      if (mutant) is_open[mutant - table->all.items] = false;
    }
  }
  return is_open;
}

/* A test that was written for some mutants is for those again, so that it stays as it is. */
static void recall_goals(struct mutation_analysis *analysis, const tried_programs_t *programs) {
  struct export_plan *plan = analysis->plan;
  VEC_EACH (program, programs) {
    struct exported_case *exported = &plan->cases.items[program->origin];
    goals_t claimed = {0};
    VEC_EACH (copy, &program->met) {
      uint64_t key = analysis->table.all.items[copy->mutant].key;
      const struct test_goal *old = goals_find(&exported->old_kills, key);
      if (old) VEC_PUSH(&claimed, (struct test_goal){key, copy->site, old->aim});
    }
    goals_t held = oracle_filter(plan->options, program_candidate(plan, program), 0, &claimed);
    VEC_EACH (goal, &claimed)
      if (goal->aim == AIM_KILL_BY_LEAK) goals_add(&held, *goal); /* the probe will tell */
    VEC_EACH (old, &exported->old_kills) { /* so it will of a loop, which fails other calls too */
      const struct mutant *mutant = mutant_table_find(&analysis->table, old->key);
      if (mutant && exported->stored->failure.place && !goals_have(&held, old->key))
        goals_add(&held, (struct test_goal){old->key, mutant->site, old->aim});
    }
    goals_add_all(&exported->goals, &held);
    VEC_FREE(&held);
    VEC_FREE(&claimed);
  }
}

static struct killer_search search_among(struct mutation_analysis *analysis,
                                         const tried_programs_t *programs, const uint8_t *is_open) {
  bool is_pool = programs == &analysis->pool;
  return (struct killer_search){analysis->plan,
                                &analysis->table,
                                programs,
                                is_open,
                                &analysis->spent,
                                &analysis->scripted,
                                is_pool ? MUTANTS_MAX_TRIES : MUTANTS_CREDIT_TRIES,
                                &analysis->work_left,
                                .takes_doubtful = !is_pool || analysis->offers == 1,
                                .is_for_drafts = !is_pool};
}

/* Returns their programs. */
static tried_programs_t credit_chosen(struct mutation_analysis *analysis) {
  struct export_plan *plan = analysis->plan;
  case_list_t fresh = {0};
  for (; analysis->credited < plan->cases.count; analysis->credited++) {
    struct exported_case *exported = &plan->cases.items[analysis->credited];
    if (is_usable(plan, exported) && exported_case_awaits_draft(exported) &&
        !exported->is_contrived)
      VEC_PUSH(&fresh, exported);
  }
  tried_programs_t programs = programs_list(plan, &analysis->table, &fresh, false);
  recall_goals(analysis, &programs);
  uint8_t *is_open = list_open(analysis);
  struct killer_search search = search_among(analysis, &programs, is_open);
  struct killer *killers = killers_find(&search);
  for (size_t i = 0; i < analysis->table.all.count; i++) {
    struct killer killer = killers[i];
    if (killer.goal.aim == AIM_KILL && analysis->table.all.items[i].fate != SUITE_MISSES)
      killer.goal.aim = AIM_KILL_IN_PASSING;
    if (killer.is_found) goals_add(&plan->cases.items[killer.origin].goals, killer.goal);
  }
  free(killers);
  free(is_open);
  VEC_FREE(&fresh);
  return programs;
}

static void fill_pool(struct mutation_analysis *analysis) {
  case_list_t cases = {0};
  VEC_EACH (exported, &analysis->plan->cases)
    if (is_usable(analysis->plan, exported)) VEC_PUSH(&cases, exported);
  analysis->pool = programs_list(analysis->plan, &analysis->table, &cases, true);
  VEC_FREE(&cases);
}

static void offer(struct mutation_analysis *analysis, struct killer killer) {
  goals_add(&analysis->plan->cases.items[killer.origin].offered, killer.goal);
  table_add(&analysis->spent, hash_number(killer.origin, killer.goal.key));
}

/* Only a driver watches the heap, so for a test's own calls it takes a probe to see a leak. Each
 * call whose dropping has changed nothing so far goes to the first draft that makes it. */
static void guess_leaks(struct mutation_analysis *analysis, const tried_programs_t *drafts,
                        uint8_t *is_open) {
  VEC_EACH (program, drafts) {
    struct exported_case *exported = &analysis->plan->cases.items[program->origin];
    if (exported->target->input->kind->is_sequence) continue;
    VEC_EACH (copy, &program->met) {
      const struct site_info *site = plan_site(analysis->plan, copy->site);
      const struct mutant *mutant = &analysis->table.all.items[copy->mutant];
      if (!is_open[copy->mutant] || mutant->hangs || site->kind != SITE_MUTANT ||
          site->detail.way != MUTANT_CALL)
        continue;
      goals_add(&exported->goals, (struct test_goal){mutant->key, copy->site, AIM_KILL_BY_LEAK});
      is_open[copy->mutant] = false;
    }
  }
}

/* Returns a killer for each mutant, and marks the open ones that have none as hopeless. */
static struct killer *find_killers(struct mutation_analysis *analysis, const uint8_t *is_open) {
  bool is_first = !analysis->offers;
  if (is_first) fill_pool(analysis);
  struct killer_search search = search_among(analysis, &analysis->pool, is_open);
  struct killer *killers = killers_find(&search);
  uint8_t *needs_doubtful = xmemdup(is_open, analysis->table.all.count);
  VEC_EACH (program, &analysis->pool)
    VEC_EACH (copy, &program->met)
      needs_doubtful[copy->mutant] &= program->is_doubtful;
  if (is_first) {
    progress_begin("changing the cases to kill more mutants", 0);
    search.work_left = &(uint64_t){MUTANTS_VARIATION_WORK};
    variations_try(analysis->plan, &search, analysis->inventory, killers);
  }
  for (size_t i = 0; i < analysis->table.all.count; i++)
    analysis->is_hopeless[i] |=
        is_open[i] && !killers[i].is_found && (!is_first || !needs_doubtful[i]);
  free(needs_doubtful);
  return killers;
}

static void offer_survivors(struct mutation_analysis *analysis, const struct killer *killers) {
  size_t count = analysis->table.all.count;
  uint8_t *has_killer = xcalloc(count + 1, 1);
  for (size_t i = 0; i < count; i++)
    has_killer[i] = killers[i].is_found;
  suite_trials_judge(analysis->suite, &analysis->table, has_killer);
  for (size_t i = 0; i < count; i++)
    if (has_killer[i] && analysis->table.all.items[i].fate == SUITE_MISSES)
      offer(analysis, killers[i]);
  free(has_killer);
}

void mutation_analysis_offer(struct mutation_analysis *analysis) {
  analysis->work_left = analysis->offers ? MUTANTS_CASE_WORK / 4 : MUTANTS_CASE_WORK;
  progress_begin("trying mutants on the cases", 0);
  tried_programs_t drafts = credit_chosen(analysis);
  if (!analysis->plan->is_complete) {
    uint8_t *is_open = list_open(analysis);
    struct killer *killers = find_killers(analysis, is_open);
    for (size_t i = 0; i < analysis->table.all.count; i++)
      is_open[i] &= !killers[i].is_found;
    guess_leaks(analysis, &drafts, is_open);
    offer_survivors(analysis, killers);
    free(killers);
    free(is_open);
    analysis->offers++;
  }
  programs_free(&drafts);
}

static void review_script(void *context, struct exported_case *exported) {
  const struct export_plan *plan = context;
  struct oracle *oracle =
      oracle_open(plan->options, case_candidate(exported->stored, exported->target), 0);
  size_t kept = 0;
  VEC_EACH (goal, &exported->goals)
    if (!goal->aim || (oracle && oracle_judge(oracle, goal->site) == VERDICT_SHOWS))
      exported->goals.items[kept++] = *goal;
  exported->goals.count = kept;
  oracle_close(oracle);
}

bool mutation_analysis_review_scripts(struct mutation_analysis *analysis) {
  case_list_t scripts = {0};
  VEC_EACH (exported, &analysis->plan->cases) {
    if (!exported->wants_script) continue;
    table_add(&analysis->scripted, exported->target->input->id);
    if (goals_have_kills(&exported->goals)) VEC_PUSH(&scripts, exported);
  }
  cases_visit(analysis->plan, &scripts, review_script, analysis->plan);
  VEC_FREE(&scripts);
  return analysis->scripted.count;
}
