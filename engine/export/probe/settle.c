#include "engine/export/probe/settle.h"

#include "engine/export/draft/allocator.h"
#include "engine/export/draft/injection.h"
#include "engine/export/probe/accessors.h"
#include "engine/export/probe/kills.h"
#include "engine/export/traits.h"

#include <string.h>

static struct trial_result run(struct settler *settler, enum mode mode, uint32_t flags) {
  return settler_run(settler, mode, (struct run_options){.flags = flags});
}

/* Returns whether that changed any line. */
static bool set_all(struct settler *settler, enum group_use use, bool value) {
  bool has_changed = false;
  for (size_t i = 0; i < settler->draft->lines.count; i++) {
    if (settler->draft->lines.items[i].use != use) continue;
    has_changed |= settler->is_on[i] != value;
    settler->is_on[i] = value;
  }
  return has_changed;
}

static bool starts_group(const struct draft *draft, size_t index, enum group_use use) {
  const struct draft_line *line = &draft->lines.items[index];
  return line->use == use && (!index || line[-1].group != line->group);
}

static bool measure(struct settler *settler, goals_t *goals) {
  struct trial_result result = run(settler, MODE_COVERAGE, 0);
  const struct sites *sites = settler->request->trial->options->sites.of[VARIANT_COVERAGE];
  VEC_FREE(goals);
  *goals = goals_of_run(sites, &result.run, settler->request->known);
  return result.has_passed;
}

/* Those that it has now, with no accessor on. */
static goals_t goals_to_keep(struct settler *settler) {
  goals_t wanted = {0};
  bool has_setup = false;
  for (size_t i = 0; i < settler->draft->lines.count; i++)
    has_setup |= starts_group(settler->draft, i, GROUP_SETUP);
  if (!has_setup) return wanted;
  goals_t kills = goals_with_aim(settler->request->goals, AIM_KILL);
  kills_measure(settler, &kills, &wanted);
  VEC_EACH (goal, settler->request->goals)
    if (goals_have(&settler->test->goals, goal->key)) goals_add(&wanted, *goal);
  VEC_FREE(&kills);
  return wanted;
}

static bool keeps_goals(struct settler *settler, const goals_t *wanted) {
  goals_t reached = {0};
  bool has_passed = measure(settler, &reached);
  if (has_passed) kills_measure(settler, wanted, &reached);
  bool keeps = has_passed && goals_include(&reached, wanted);
  VEC_FREE(&reached);
  return keeps;
}

/* The call that the test is about must still succeed, or still fail. */
static void drop_setup(struct settler *settler, const goals_t *wanted) {
  const struct draft *draft = settler->draft;
  if (!run(settler, MODE_SANITIZER, 0).has_passed) return;
  bool was_blank = value_is_blank(&settler->values.of_line[draft->subject_line]);
  for (size_t i = draft->lines.count; i-- > 0;) {
    if (!starts_group(draft, i, GROUP_SETUP)) continue;
    group_set(draft, settler->is_on, i, false);
    if (!keeps_goals(settler, wanted) || !run(settler, MODE_SANITIZER, 0).has_passed ||
        value_is_blank(&settler->values.of_line[draft->subject_line]) != was_blank)
      group_set(draft, settler->is_on, i, true);
  }
}

/* Turns off the accessor that the last run ended in; or if it was in none, all. False if there are
 * none left. */
static bool drop_accessor(struct settler *settler, const struct trial_result *failed) {
  const struct draft *draft = settler->draft;
  size_t at = settler->values.last_begun;
  if (at >= draft->lines.count || draft->lines.items[at].use != GROUP_ACCESSOR ||
      !settler->is_on[at])
    return set_all(settler, GROUP_ACCESSOR, false);
  const struct draft_line *line = &draft->lines.items[at];
  group_set(draft, settler->is_on, at, false);
  for (size_t i = 0; failed->uses_freed_memory && line->object && i < draft->lines.count; i++)
    if (draft->lines.items[i].object == line->object) settler->is_on[i] = false;
  return true;
}

/* Leaves the values of a sanitized run that passes. */
static bool pass_under_sanitizers(struct settler *settler) {
  for (;;) {
    struct trial_result result = run(settler, MODE_SANITIZER, 0);
    if (result.has_passed) return true;
    if (!drop_accessor(settler, &result)) return false;
  }
}

static bool is_portable(const struct export_options *options, const struct probed_value *value) {
  const struct bytes *bytes = &value->bytes;
  return bytes->size <= EXPORT_MAX_ASSERTED_BYTES && value->element_count <= EXPORT_MAX_ROWS &&
         !strstr(bytes_text(bytes), options->root) && !strstr(bytes_text(bytes), options->build) &&
         !strstr(bytes_text(bytes), options->scratch);
}

/* Keeps those of the last run's values that the project's own build gives too, at another time.
 * They become the test's. */
static bool compare_builds(struct settler *settler) {
  struct probed_values *values = &settler->test->values;
  values_free(values);
  *values = settler->values;
  settler->values = (struct probed_values){0};
  bool has_passed = run(settler, MODE_TRACED, 0).has_passed;
  for (size_t i = 0; i < values->line_count; i++)
    if (!values_equal(&values->of_line[i], &settler->values.of_line[i]) ||
        !is_portable(settler->request->trial->options, &values->of_line[i]))
      value_free(&values->of_line[i]);
  return has_passed;
}

static void drop_unknown_observations(struct settler *settler) {
  for (size_t i = 0; i < settler->draft->lines.count; i++) {
    const struct draft_line *line = &settler->draft->lines.items[i];
    if (line->kind != LINE_OBSERVATION || value_is_known(&settler->test->values.of_line[i]))
      continue;
    if (line->use == GROUP_ACCESSOR) group_set(settler->draft, settler->is_on, i, false);
    settler->is_on[i] = false;
  }
}

static void add_releases(struct settler *settler) {
  if (!set_all(settler, GROUP_RELEASE, true) || !run(settler, MODE_SANITIZER, 0).has_faulted)
    return;
  set_all(settler, GROUP_RELEASE, false);
  for (size_t i = 0; i < settler->draft->lines.count; i++) {
    if (!starts_group(settler->draft, i, GROUP_RELEASE)) continue;
    group_set(settler->draft, settler->is_on, i, true);
    if (run(settler, MODE_SANITIZER, 0).has_faulted)
      group_set(settler->draft, settler->is_on, i, false);
  }
}

/* The count of blocks stays only if it is 0, and so says nothing of the library's insides. */
static void add_leak_check(struct settler *settler) {
  if (!set_all(settler, GROUP_LEAK_CHECK, true)) return;
  bool has_passed = run(settler, MODE_COVERAGE, 0).has_passed;
  const struct probed_value *count = &settler->values.of_line[settler->draft->lines.count - 1];
  if (!has_passed || !value_is_known(count) || !value_is_blank(count))
    set_all(settler, GROUP_LEAK_CHECK, false);
}

static void choose_checks(struct settler *settler) {
  bool has_accessors = set_all(settler, GROUP_ACCESSOR, true) && pass_under_sanitizers(settler) &&
                       compare_builds(settler);
  uint8_t *can_be_on = xmemdup(settler->is_on, settler->draft->lines.count);
  if (has_accessors) {
    accessors_choose(settler->draft, &settler->test->values, settler->is_on);
    kills_add_checks(settler, can_be_on);
  } else {
    set_all(settler, GROUP_ACCESSOR, false);
  }
  free(can_be_on);
}

static bool measure_with_kills(struct settler *settler) {
  if (!measure(settler, &settler->test->goals)) return false;
  kills_measure(settler, settler->request->goals, &settler->test->goals);
  return true;
}

static enum refusal_reason settle_passing(struct settler *settler) {
  struct test *test = settler->test;
  if (!measure(settler, &test->goals)) return REFUSAL_CALLS_CRASH;
  goals_t wanted = goals_to_keep(settler);
  if (wanted.count) drop_setup(settler, &wanted);
  VEC_FREE(&wanted);

  choose_checks(settler);
  add_releases(settler);
  add_leak_check(settler);
  struct trial_result result = run(settler, MODE_SANITIZER, BATCH_FIND_LEAKS);
  if (!result.has_passed)
    return result.leaks && !result.has_faulted ? REFUSAL_CALLS_LEAK : REFUSAL_CALLS_CRASH;
  if (!compare_builds(settler)) return REFUSAL_RUNS_DIFFER;
  drop_unknown_observations(settler);
  if (!measure_with_kills(settler)) return REFUSAL_RUNS_DIFFER;
  /* With its usual allocator back, the library may go another way. */
  if (!test->draft.failing_function && !goals_have_aim(&test->goals, AIM_KILL_BY_LEAK) &&
      set_all(settler, GROUP_LEAK_CHECK, false) && test->draft.allocator.count &&
      !measure_with_kills(settler))
    return REFUSAL_RUNS_DIFFER;

  bool checks = false;
  for (size_t i = 0; i < settler->draft->lines.count; i++) {
    const struct draft_line *line = &settler->draft->lines.items[i];
    if (line->kind == LINE_THROWS && settler->is_on[i] && !settler_checks(settler, i))
      return REFUSAL_RESULTS_DIFFER;
    if (line->kind == LINE_CLAIM && test->expectation == TEST_BREAKS_CLAIM &&
        !value_is_blank(&test->values.of_line[i]))
      return REFUSAL_FAULT_NOT_IN_CALLS;
    checks |= i >= settler->draft->subject_line && settler_checks(settler, i);
  }
  return checks && !traits_print_unseen(settler->draft) ? REFUSAL_NONE : REFUSAL_NOTHING_TO_CHECK;
}

/* What the subject and later calls give may be the fault's doing, and is not expected of them. But
 * a call that leaks on its way to failing should still fail once that is mended. */
static enum refusal_reason settle_faulting(struct settler *settler) {
  bool leaks = settler->request->leaks;
  if (leaks) add_releases(settler);
  struct trial_result result = run(settler, MODE_SANITIZER, leaks ? BATCH_FIND_LEAKS : 0);
  struct probed_values *values = &settler->test->values;
  compare_builds(settler);
  for (size_t i = settler->draft->subject_line; i < values->line_count; i++)
    if (!leaks || !value_is_blank(&values->of_line[i])) value_free(&values->of_line[i]);
  drop_unknown_observations(settler);
  return result.has_faulted || (leaks && result.leaks) ? REFUSAL_NONE : REFUSAL_FAULT_NOT_IN_CALLS;
}

static void turn_on_needed_lines(struct settler *settler, enum injection_rounds rounds) {
  size_t count = settler->draft->lines.count;
  memset(settler->is_on, false, count);
  set_all(settler, GROUP_NONE, true);
  set_all(settler, GROUP_SETUP, true);
  settler->is_on[count] = rounds;
}

/* Whether the loop has several rounds, comes to an end, and gives one result whichever call fails.
 * The line after the two around the call checks that result. */
static bool loop_is_uniform(struct settler *settler) {
  size_t line = injection_start(settler->draft) - settler->draft->lines.items + 3;
  if (!run(settler, MODE_COVERAGE, 0).has_passed) return false;
  const struct probed_value *result = &settler->values.of_line[line];
  return value_is_known(result) && result->times > 1 && result->times <= EXPORT_MAX_FAILING_CALLS;
}

/* A test that names a later call to fail is so brittle that a loop is worth the loss of mutants. */
static bool loop_will_do(struct settler *settler, enum injection_rounds rounds) {
  struct test *test = settler->test;
  goals_t wanted = {0};
  VEC_EACH (goal, settler->request->goals)
    if (!goal->aim || test->draft.looped_ordinal == 1) VEC_PUSH(&wanted, *goal);
  turn_on_needed_lines(settler, rounds);
  bool does =
      loop_is_uniform(settler) && !settle_passing(settler) && goals_include(&test->goals, &wanted);
  if (does)
    kills_measure(settler, settler->request->related_kills, &test->goals);
  else
    values_free(&test->values);
  VEC_FREE(&wanted);
  return does;
}

/* A loop that does not do what its case's round does gives way to that round. */
static enum refusal_reason settle_loop(struct settler *settler) {
  struct test *test = settler->test;
  if (loop_will_do(settler, ROUNDS_ALL)) return REFUSAL_NONE;
  if (test->draft.looped_ordinal > 1 && loop_will_do(settler, ROUNDS_ALL_PERSISTING)) {
    char *persisting = injection_persisting(&test->draft);
    struct draft_line *start = injection_start(&test->draft);
    free(start->code);
    start->code = persisting;
    return REFUSAL_NONE;
  }
  turn_on_needed_lines(settler, ROUNDS_OF_CASE);
  enum refusal_reason reason = settle_passing(settler);
  for (size_t i = 0; i < test->draft.lines.count; i++)
    settler->is_on[i] &= test->draft.lines.items[i].round != ROUND_LAST;
  injection_unloop(&test->draft);
  return reason;
}

static void remove_lines_that_are_off(struct settler *settler) {
  struct draft *draft = &settler->test->draft;
  struct probed_values *values = &settler->test->values;
  size_t kept = 0, subject = 0;
  draft->counts_blocks = false;
  for (size_t i = 0; i < draft->lines.count; i++) {
    struct probed_value value = values->of_line[i];
    values->of_line[i] = (struct probed_value){0};
    if (i == draft->subject_line) subject = kept;
    if (!settler->is_on[i] || draft->lines.items[i].is_unchecked) value_free(&value);
    if (!settler->is_on[i]) {
      draft_line_free(&draft->lines.items[i]);
      continue;
    }
    draft->counts_blocks |= draft->lines.items[i].use == GROUP_LEAK_CHECK;
    if (draft->lines.items[i].is_truth && value_is_known(&value))
      value.form = FORM_BOOL, value.number = value.number != 0;
    draft->lines.items[kept] = draft->lines.items[i];
    values->of_line[kept++] = value;
  }
  draft->lines.count = kept;
  draft->subject_line = subject < kept ? subject : 0;
  if (!draft->failing_function && !draft->counts_blocks) allocator_forget(draft);
}

struct refusal settle_test(const struct settle_request *request, struct test *test) {
  struct settler settler = {request, test, &test->draft,
                            .is_on = xcalloc(test->draft.lines.count + 1, 1)};
  turn_on_needed_lines(&settler, ROUNDS_OF_CASE);
  struct refusal cause = {.reason = test->expectation == TEST_FAULTS ? settle_faulting(&settler)
                                    : test->draft.looped_ordinal     ? settle_loop(&settler)
                                                                     : settle_passing(&settler)};
  if (!cause.reason && settler.lacks_memory && test->expectation != TEST_FAULTS)
    cause.reason = REFUSAL_NEEDS_HUGE_ALLOCATION;
  if (!cause.reason) remove_lines_that_are_off(&settler);
  values_free(&settler.values);
  free(settler.is_on);
  return cause.reason ? (struct refusal){REFUSAL_FAILS_ALONE, refusal_text(&cause)} : cause;
}
