#include "engine/export/choose_cases.h"

#include "engine/export/examine.h"
#include "engine/export/favour.h"
#include "engine/export/mutants/oracle.h"
#include "engine/export/mutants/programs.h"
#include "engine/export/mutants/subsumed.h"
#include "engine/export/sequence/focus.h"
#include "support/progress.h"

struct made_case {
  struct stored_case stored;
  goals_t held; /* the goals that it takes over */
  bool is_contrived;
};

/* A case, the goals that it is used for, and what is made of it. */
struct use {
  goals_t goals;
  VEC(struct made_case) made;
};

struct simplification {
  const struct export_plan *plan;
  struct use *uses; /* for each of the plan's cases */
};

static void add_goals(struct table *reached, const goals_t *goals) {
  VEC_EACH (goal, goals)
    ++*table_at(reached, goal->key);
}

/* Each goal goes to a case of the first rank that reaches it, unless the tests must be few. */
enum rank {
  RANK_ENDS_WELL,
  RANK_OTHER,
  RANK_UNFAVOURED_ENDS_WELL,
  RANK_UNFAVOURED,
  RANK_NEEDS_FAILURE,
  RANK_UNFAVOURED_NEEDS_FAILURE,
  RANK_COUNT
};

static enum rank rank_of(const struct export_plan *plan, const struct exported_case *exported) {
  bool is_favoured = plan->prefers_new_calls ? exported->target->input->kind->is_sequence
                                             : target_is_favoured(plan, exported->target);
  if (exported->stored->failure.place)
    return is_favoured ? RANK_NEEDS_FAILURE : RANK_UNFAVOURED_NEEDS_FAILURE;
  if (exported->ends_well) return is_favoured ? RANK_ENDS_WELL : RANK_UNFAVOURED_ENDS_WELL;
  return is_favoured ? RANK_OTHER : RANK_UNFAVOURED;
}

static size_t cost_of(const struct export_plan *plan, const struct exported_case *exported) {
  size_t size = exported->test ? exported->test->draft.lines.count : exported->stored->bytes.size;
  return size + (size_t)INPUT_MAX_BYTES * rank_of(plan, exported);
}

/* Takes the case that adds most out of the list. */
static struct exported_case *take_best(const struct export_plan *plan, case_list_t *cases,
                                       const struct table *reached) {
  struct exported_case **best = NULL;
  size_t best_gain = 0;
  VEC_EACH (each, cases) {
    size_t gain = *each ? plan_gain(plan, exported_case_goals(*each), reached) : 0;
    if (gain > best_gain ||
        (gain && gain == best_gain && cost_of(plan, *each) < cost_of(plan, *best)))
      best = each, best_gain = gain;
  }
  struct exported_case *taken = best ? *best : NULL;
  if (best) *best = NULL;
  return taken;
}

/* Whether a text has got many bytes which cannot be printed. */
static bool is_obscure(const struct target *target, const struct bytes *bytes) {
  return !target->input->kind->is_sequence && !count_unprintable(&target->input->original) &&
         count_unprintable(bytes) > EXPORT_PLAIN_UNPRINTABLE_BYTES;
}

static focused_sequences_t make_simpler(const struct export_plan *plan,
                                        const struct exported_case *exported, const goals_t *goals,
                                        bool sanitizes) {
  const struct stored_case *stored = exported->stored;
  struct simplifier simplifier = {executors_current(plan->options->executors),
                                  exported->target,
                                  stored->failure,
                                  plan->options,
                                  sanitizes,
                                  .run_limit = EXPORT_SIMPLIFY_RUNS};
  focused_sequences_t all = {0};
  if (exported->target->input->kind->is_sequence)
    all = focus_sequence(&simplifier, &stored->bytes, goals, plan->max_tests);
  else
    VEC_PUSH(&all, (struct focused_sequence){
                       .bytes = simplify_input(&simplifier, &stored->bytes, goals)});
  simplifier_free(&simplifier);
  return all;
}

/* A variation may run into a fault that only the sanitizers see. That is rare, and they are slow.
 */
static focused_sequences_t make_simpler_and_clean(const struct export_plan *plan,
                                                  const struct exported_case *exported,
                                                  const goals_t *goals) {
  focused_sequences_t all = make_simpler(plan, exported, goals, false);
  struct target_candidate origin = case_candidate(exported->stored, exported->target);
  bool are_clean = true;
  VEC_EACH (each, &all)
    are_clean = are_clean && program_is_clean(plan->options,
                                              (struct target_candidate){origin.target, &each->bytes,
                                                                        origin.failure});
  if (are_clean || !program_is_clean(plan->options, origin)) return all;
  VEC_EACH (each, &all)
    bytes_free(&each->bytes);
  VEC_FREE(&all);
  return make_simpler(plan, exported, goals, true);
}

static void simplify_case(void *context, struct exported_case *exported) {
  const struct simplification *simplification = context;
  const struct export_plan *plan = simplification->plan;
  struct use *use = &simplification->uses[exported - plan->cases.items];
  const struct stored_case *stored = exported->stored;
  focused_sequences_t all = make_simpler_and_clean(plan, exported, &use->goals);
  bool is_only_for_mutants = !goals_have_aim(&use->goals, AIM_REACH);
  size_t longest = exported->target->input->kind->is_sequence ? MUTANTS_MAX_TEST_BYTES
                                                              : EXPORT_SHORT_INPUT_BYTES;
  VEC_EACH (each, &all) {
    struct bytes *bytes = &each->bytes;
    if (is_only_for_mutants && (bytes->size > longest || is_obscure(exported->target, bytes))) {
      bytes_free(bytes);
      continue;
    }
    struct target_candidate made = {exported->target, bytes, stored->failure};
    goals_t held = oracle_filter(plan->options, made, 0, &use->goals);
    goals_remove(&use->goals, &held);
    VEC_PUSH(&use->made,
             (struct made_case){case_create(made, NULL, NULL), held, each->is_contrived});
    bytes_free(bytes);
  }
  VEC_FREE(&all);
}

static case_list_t assign_goals(struct export_plan *plan, struct use *uses) {
  struct table reached = {0};
  case_list_t unused[RANK_COUNT] = {{0}}, used = {0};
  VEC_EACH (exported, &plan->cases)
    if (exported_case_is_written(exported) || exported_case_awaits_draft(exported))
      add_goals(&reached, exported_case_goals(exported));
    else if (!exported->is_spent && !exported->refusal.reason && !exported->chosen)
      VEC_PUSH(&unused[plan->max_tests ? RANK_OTHER : rank_of(plan, exported)], exported);
  for (size_t i = 0; i < COUNT_OF(unused); i++) {
    for (struct exported_case *best; (best = take_best(plan, &unused[i], &reached));) {
      if (plan->prefers_new_calls && !target_is_favoured(plan, best->target) &&
          !plan_gains_code(plan, &best->goals, &reached))
        continue;
      VEC_EACH (goal, &best->goals)
        if (!table_get(&reached, goal->key)) VEC_PUSH(&uses[best - plan->cases.items].goals, *goal);
      add_goals(&reached, &best->goals);
      best->is_spent = true;
      VEC_PUSH(&used, best);
    }
    VEC_FREE(&unused[i]);
  }
  table_free(&reached);
  return used;
}

/* A made case is credited with those of its origin's mutants that it still kills. */
static void add_made(struct export_plan *plan, size_t origin, struct use *use) {
  VEC_EACH (made, &use->made) {
    struct exported_case *added = plan_add(plan, made->stored, plan->cases.items[origin].target);
    added->chosen = added->is_spent = true;
    added->is_contrived = made->is_contrived;
    VEC_EACH (goal, &made->held)
      if (goal->aim) goals_add(&added->goals, *goal);
    VEC_FREE(&made->held);
  }
  VEC_FREE(&use->made);
  VEC_FREE(&use->goals);
}

/* Frees the uses and the list. */
static void simplify_cases(struct export_plan *plan, struct use *uses, case_list_t *used) {
  size_t count = plan->cases.count;
  progress_begin("simplifying the cases", used->count);
  cases_visit(plan, used, simplify_case, &(struct simplification){plan, uses});
  for (size_t i = 0; i < count; i++)
    add_made(plan, i, &uses[i]);
  examine_goals(plan, count);
  VEC_FREE(used);
  free(uses);
}

void choose_more_cases(struct export_plan *plan) {
  struct use *uses = xcalloc(plan->cases.count + 1, sizeof *uses);
  case_list_t used = assign_goals(plan, uses);
  simplify_cases(plan, uses, &used);
}

void choose_offered_cases(struct export_plan *plan) {
  struct use *uses = xcalloc(plan->cases.count + 1, sizeof *uses);
  case_list_t used = {0};
  VEC_EACH (exported, &plan->cases) {
    if (!exported->offered.count) continue;
    uses[exported - plan->cases.items].goals = exported->offered;
    exported->offered = (goals_t){0};
    VEC_PUSH(&used, exported);
  }
  simplify_cases(plan, uses, &used);
  subsumed_cases_drop(plan);
}

static bool adds_nothing(const struct exported_case *exported, const struct table *reached) {
  VEC_EACH (goal, exported_case_goals(exported))
    if (goal->aim != AIM_KILL_IN_PASSING && table_get(reached, goal->key) == 1) return false;
  return true;
}

static void give_up(struct exported_case *exported) {
  exported->chosen = exported->wants_script = false;
  test_destroy(exported->test);
  exported->test = NULL;
}

/* Takes the best of those offered while there is room, and gives up the rest. One that the later
 * ones make needless leaves room for another. */
static void take_tests(const struct export_plan *plan, case_list_t *offered, struct table *reached,
                       size_t *room) {
  case_list_t taken = {0};
  for (struct exported_case *best; *room && (best = take_best(plan, offered, reached));) {
    add_goals(reached, exported_case_goals(best));
    --*room;
    VEC_EACH (earlier, &taken) {
      if (!(*earlier)->chosen || !adds_nothing(*earlier, reached)) continue;
      VEC_EACH (goal, exported_case_goals(*earlier))
        --*table_at(reached, goal->key);
      give_up(*earlier);
      ++*room;
    }
    VEC_PUSH(&taken, best);
  }
  VEC_EACH (left, offered)
    if (*left) give_up(*left);
  VEC_FREE(offered);
  VEC_FREE(&taken);
}

void choose_tests(struct export_plan *plan, bool is_last) {
  struct table reached = {0};
  case_list_t first = {0}, others = {0}, last = {0};
  size_t room = plan->is_complete ? 0 : plan->max_tests ? plan->max_tests : SIZE_MAX;
  VEC_EACH (exported, &plan->cases) {
    bool is_written = exported_case_is_written(exported);
    bool is_new = is_written && !exported->committed;
    if (!is_written && !is_last) continue;
    if (!exported_case_is_pinned(exported) && is_written) {
      case_list_t *list = plan->max_tests                             ? &others
                          : exported->is_contrived                    ? &last
                          : rank_of(plan, exported) == RANK_ENDS_WELL ? &first
                                                                      : &others;
      VEC_PUSH(list, exported);
    } else if (!exported_case_is_pinned(exported) || (is_new && !room)) {
      give_up(exported);
    } else if (is_written) {
      room -= is_new;
      add_goals(&reached, exported_case_goals(exported));
    }
  }
  take_tests(plan, &first, &reached, &room);
  take_tests(plan, &others, &reached, &room);
  take_tests(plan, &last, &reached, &room);
  table_free(&reached);
}
