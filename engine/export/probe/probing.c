#include "engine/export/probe/probing.h"

#include "engine/export/draft/allocator.h"
#include "engine/export/draft/injection.h"
#include "engine/export/examine.h"
#include "engine/export/probe/building.h"
#include "engine/export/probe/settle.h"
#include "engine/export/recorded/recorded.h"
#include "engine/export/render/body.h"
#include "engine/export/sequence/draft_sequence.h"
#include "engine/export/traits.h"
#include "support/files.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/text.h"

#include <string.h>
#include <sys/param.h>

struct prober {
  struct export_plan *plan;
  const struct drivers *drivers;
  struct hosts *hosts;
  struct interface *interface;
  VEC(struct recorded_drafter *) drafters; /* for each thread */
};

struct attempt {
  struct exported_case *exported;
  struct test *test;
  struct refusal refusal;
  struct probe *probe;
  size_t entry; /* in the probe's source */
};

/* Attempts of one host, and the program that has them. */
struct probe {
  const struct host *host;
  size_t number;
  VEC(struct attempt *) attempts;
  struct generated_source source;
  struct build_result built;
};

/* Attempts of one probe, which one thread tries in turn. */
struct share {
  struct attempt **attempts;
  size_t count;
};

struct round {
  struct prober *prober;
  VEC(struct attempt) attempts;
  VEC(struct probe *) probes;
  VEC(struct share) shares;
  targets_t prepared;    /* by recorded_prepare */
  goals_t failure_kills; /* the mutants that the cases with a failure are for */
};

struct prober *prober_create(struct export_plan *plan, const invocations_t *tests,
                             const struct drivers *drivers) {
  struct prober prober = {plan, drivers, .hosts = hosts_create(plan->options, tests)};
  VEC(const struct api *) apis = {0};
  VEC_EACH (driver, &drivers->list)
    if (driver->api) VEC_PUSH(&apis, driver->api);
  prober.interface = interface_create(apis.items, apis.count, hosts_test_sources(prober.hosts));
  for (size_t i = 0; i < plan->options->executors->count; i++)
    VEC_PUSH(&prober.drafters, recorded_drafter_create(plan->options, prober.interface));
  VEC_FREE(&apis);
  return xmemdup(&prober, sizeof prober);
}

void prober_destroy(struct prober *prober) {
  VEC_EACH (drafter, &prober->drafters)
    recorded_drafter_destroy(*drafter);
  VEC_FREE(&prober->drafters);
  interface_destroy(prober->interface);
  hosts_destroy(prober->hosts);
  free(prober);
}

static bool is_sequence(const struct exported_case *exported) {
  return exported->target->input->kind->is_sequence;
}

static bool could_be_script(const struct exported_case *exported) {
  const struct input_kind *kind = exported->target->input->kind;
  return (kind->is_stream || kind->is_argument) && !exported->stored->failure.place &&
         !(exported->fails && exported->fault_class == FAULT_CLASS_PROPERTY);
}

/* A test that misses some of its case's goals may do better the second time. */
static bool is_due(const struct export_plan *plan, const struct exported_case *exported) {
  if (!exported->chosen || exported->wants_script || exported_case_has_test(exported) ||
      exported->attempts == RECORDED_ATTEMPTS)
    return false;
  if (!exported->attempts) return !exported->refusal.reason;
  /* With new calls at hand, a mutant is not worth building a test's program again. A later draft
   * only has more of that test. */
  if (plan->favoured.count && !is_sequence(exported) && !exported_case_is_pinned(exported) &&
      (exported->refusal.reason == REFUSAL_TOO_LONG ||
       !plan_gains_code(plan, &exported->goals, &(struct table){0})))
    return false;
  return !exported->test || (is_sequence(exported) && exported->test->draft.is_cxx &&
                             !goals_include(&exported->test->goals, &exported->goals));
}

static bool draft_mentions(const struct draft *draft, const char *text, bool is_word) {
  VEC_EACH (line, &draft->lines)
    if (line->code &&
        (is_word ? code_mentions(line->code, text) : strstr(line->code, text) != NULL))
      return true;
  return false;
}

static const struct host *host_of(const struct prober *prober, struct attempt *attempt) {
  const struct invocation *invocation = attempt->exported->target->input->invocation;
  VEC_EACH (driver, &prober->drivers->list)
    if (driver->api && driver->api == invocation->api)
      return host_of_driver(prober->hosts, driver, invocation,
                            injection_is_needed(&attempt->test->draft) &&
                                allocator_can_be_counted(driver->api),
                            &attempt->refusal);
  return host_of_test(prober->hosts, invocation, attempt->test->draft.source, &attempt->refusal);
}

/* A second attempt does without the allocator setter, which the failing call may bypass. */
static void watch_memory(const struct exported_case *exported, struct draft *draft) {
  bool counts = !exported->fails &&
                (draft->failing_function || goals_have_aim(&exported->goals, AIM_KILL_BY_LEAK));
  if ((counts || draft->failing_function) && is_sequence(exported) && !exported->attempts)
    allocator_count(draft, exported->target->input->invocation->api);
  if (counts) injection_add_leak_check(draft);
}

static void draft_case(void *context, struct exported_case *exported) {
  const struct round *round = context;
  const struct prober *prober = round->prober;
  const struct export_options *options = prober->plan->options;
  struct attempt *attempt = round->attempts.items;
  while (attempt->exported != exported)
    attempt++;
  struct test *test = attempt->test;
  struct target_candidate candidate = case_candidate(exported->stored, exported->target);
  if (exported->fails)
    test->expectation =
        exported->fault_class == FAULT_CLASS_PROPERTY ? TEST_BREAKS_CLAIM : TEST_FAULTS;
  bool faults = test->expectation == TEST_FAULTS;
  if (is_sequence(exported))
    attempt->refusal = draft_sequence(
        &(struct sequence_request){executors_current(options->executors), prober->interface,
                                   candidate, faults, exported->attempts},
        &test->draft);
  else
    attempt->refusal = recorded_draft(
        prober->drafters.items[pool_thread()],
        &(struct recorded_request){candidate, exported->calls, faults,
                                   faults && exported->fault_class == FAULT_CLASS_HANG,
                                   test->expectation == TEST_BREAKS_CLAIM, exported->attempts},
        &test->draft);
  if (!attempt->refusal.reason && !exported_case_is_pinned(exported) && !is_sequence(exported))
    interface_isolate_length(prober->interface, &test->draft);
  if (!attempt->refusal.reason && !test->draft.is_cxx) watch_memory(exported, &test->draft);
  if (draft_mentions(&test->draft, options->root, false) ||
      draft_mentions(&test->draft, options->build, false))
    refusal_set(&attempt->refusal, REFUSAL_NAMES_PROJECT_PATH, NULL);
  if (!attempt->refusal.reason && traits_use_foreign_descriptor(&test->draft))
    refusal_set(&attempt->refusal, REFUSAL_FOREIGN_DESCRIPTOR, NULL);
  /* Only a script can check what is printed. */
  if (could_be_script(exported) && (draft_mentions(&test->draft, "stdout", true) ||
                                    draft_mentions(&test->draft, "stderr", true)))
    refusal_set(&attempt->refusal, REFUSAL_NO_CALLS, NULL);
  test->inclusion = test->draft.needs_source ? INCLUDES_SOURCE
                    : test->draft.source     ? INCLUDES_DIRECTIVES
                                             : INCLUDES_HEADERS;
}

static void add_to_probe(struct round *round, struct attempt *attempt) {
  const struct host *host = attempt->test->host = host_of(round->prober, attempt);
  if (host && json_object_get(round->prober->plan->directory->units, host->name))
    refusal_set(&attempt->refusal, REFUSAL_UNIT_IS_KEPT, host->name);
  if (attempt->refusal.reason) return;
  VEC_EACH (probe, &round->probes)
    if ((*probe)->host == host && (*probe)->attempts.count < EXPORT_DRAFTS_PER_PROBE)
      attempt->probe = *probe;
  if (!attempt->probe) {
    attempt->probe =
        xmemdup(&(struct probe){host, .number = round->probes.count}, sizeof(struct probe));
    VEC_PUSH(&round->probes, attempt->probe);
  }
  VEC_PUSH(&attempt->probe->attempts, attempt);
}

static void probe_clear(struct probe *probe) {
  build_result_free(&probe->built, probe->source.entries.count);
  source_free(&probe->source);
}

/* Returns whether any attempt is left. */
static bool build(const struct export_options *options, struct probe *probe,
                  enum inclusion inclusion) {
  probe_clear(probe);
  probe->source = (struct generated_source){probe->host, options->root, inclusion, .is_probe = true,
                                            .can_pick_any = true};
  VEC_EACH (each, &probe->attempts) {
    struct attempt *attempt = *each;
    if (attempt->refusal.reason) continue;
    const struct draft *draft = &attempt->test->draft;
    attempt->entry = probe->source.entries.count;
    attempt->test->inclusion = inclusion;
    struct source_entry entry = {xformat("probe_%zu_", attempt->entry), xstrdup("Probe"),
                                 .draft = draft};
    body_t body = body_with_probes(draft);
    body_write(&body, false, "  ", &entry.lines);
    body_free(&body);
    VEC_PUSH(&probe->source.entries, entry);
    VEC_PUSH(&probe->source.drafts, draft);
  }
  char *stage = xformat("probe-%zu", probe->number);
  if (probe->source.entries.count) probe->built = source_build(options, &probe->source, stage);
  free(stage);
  return probe->source.entries.count;
}

/* What a recorded call lacks may be in the original source. A sequence needs more than its headers
 * only to link, where the library is compiled into the tests. */
static void build_probe(void *context, size_t index) {
  const struct round *round = context;
  struct probe *probe = round->probes.items[index];
  enum inclusion least = INCLUDES_HEADERS;
  VEC_EACH (attempt, &probe->attempts)
    least = MAX(least, (*attempt)->test->inclusion);
  for (enum inclusion inclusion = least; !process_interrupted() &&
                                         build(round->prober->plan->options, probe, inclusion) &&
                                         !probe->built.executable;) {
    const struct refusal *failure = &probe->built.failure;
    if (inclusion < INCLUDES_SOURCE && probe->host->source &&
        (failure->reason || least > INCLUDES_HEADERS)) {
      inclusion++;
      continue;
    }
    VEC_EACH (each, &probe->attempts) {
      if ((*each)->refusal.reason) continue;
      const struct refusal *cause =
          failure->reason ? failure : &probe->built.refusals[(*each)->entry];
      refusal_set(&(*each)->refusal, cause->reason, cause->detail);
    }
    inclusion = least;
  }
  progress_advance(1);
}

/* A standard exception may be the very one that an unconfirmed finding is about. */
static bool expects_a_finding(const struct export_plan *plan, const struct test *test) {
  const struct probed_value *thrown = &test->values.of_line[test->draft.subject_line];
  if (thrown->form != FORM_EXCEPTION || !text_after(bytes_text(&thrown->bytes), "std::"))
    return false;
  VEC_EACH (other, &plan->cases)
    VEC_EACH (goal, &test->goals) {
      const struct site_info *site = plan_site(plan, goal->site);
      if (!goal->aim && other->fault_class == FAULT_CLASS_UNCAUGHT && other->place.file &&
          other->place.line == site->line &&
          strcmp(path_shown(plan->options->root, site->file), other->place.file) == 0)
        return true;
    }
  return false;
}

/* New calls have been cut down already, and may be another way to what a test's own calls reach.
 * They are also the plainer way to a mutant. */
static bool is_too_long(const struct export_plan *plan, const struct attempt *attempt) {
  const struct draft *draft = &attempt->test->draft;
  if (exported_case_is_pinned(attempt->exported)) return false;
  if (plan->favoured.count && !is_sequence(attempt->exported))
    return draft->lines.count > EXPORT_PLAIN_LINES ||
           draft->subject_line > EXPORT_PLAIN_SETUP_LINES ||
           (draft->subject_line > 1 &&
            !plan_gains_code(plan, &attempt->test->goals, &(struct table){0}));
  return draft->lines.count > EXPORT_PLAIN_LINES &&
         !plan_gains_code(plan, &attempt->test->goals, &(struct table){0});
}

/* A test that names any call but the first to fail breaks when the library makes one more or less.
 * No mutant is worth that. */
static bool is_brittle(const struct export_plan *plan, const struct attempt *attempt) {
  const struct draft_line *start = injection_start(&attempt->test->draft);
  return start && !attempt->test->draft.looped_ordinal && !strstr(start->code, "(1)") &&
         !exported_case_is_pinned(attempt->exported) &&
         !plan_gains_code(plan, &attempt->test->goals, &(struct table){0});
}

/* `*shared` is null, or the trial of the attempt before. */
static void settle(const struct round *round, struct attempt *attempt, struct test_trial **shared) {
  const struct export_plan *plan = round->prober->plan;
  const struct exported_case *exported = attempt->exported;
  progress_advance(1);
  if (process_interrupted()) refusal_set(&attempt->refusal, REFUSAL_DOES_NOT_START, NULL);
  if (attempt->refusal.reason) return;
  const struct probe *probe = attempt->probe;
  const struct source_entry *entry = &probe->source.entries.items[attempt->entry];
  strings_t arguments = source_arguments(&probe->source, entry);
  struct test_trial *trial =
      *shared ? *shared
              : test_trial_open(plan->options, probe->host, probe->built.executable, &arguments);
  test_trial_choose(trial, entry->name);
  attempt->refusal = settle_test(
      &(struct settle_request){
          trial, &exported->goals, exported->committed ? &(goals_t){0} : &round->failure_kills,
          &plan->known, exported->fails && exported->fault_class == FAULT_CLASS_HANG,
          exported->fails && exported->fault_class == FAULT_CLASS_LEAK},
      attempt->test);
  if (!attempt->refusal.reason && !exported->committed && expects_a_finding(plan, attempt->test))
    refusal_set(&attempt->refusal, REFUSAL_EXPECTS_A_FINDING, NULL);
  if ((!exported_case_is_pinned(exported) &&
       !plan_gain(plan, &attempt->test->goals, &(struct table){0})) ||
      is_brittle(plan, attempt))
    refusal_set(&attempt->refusal, REFUSAL_REACHES_NOTHING, NULL);
  if (is_too_long(plan, attempt)) refusal_set(&attempt->refusal, REFUSAL_TOO_LONG, NULL);
  if (source_reads_name_from_file(&probe->source))
    *shared = trial;
  else
    test_trial_close(trial);
  strings_free(&arguments);
}

static void settle_share(void *context, size_t index) {
  const struct round *round = context;
  const struct share *share = &round->shares.items[index];
  struct test_trial *trial = NULL;
  for (size_t i = 0; i < share->count; i++)
    settle(round, share->attempts[i], &trial);
  if (trial) test_trial_close(trial);
}

static void settle_all(struct round *round) {
  VEC_EACH (probe, &round->probes)
    for (size_t at = 0; at < (*probe)->attempts.count; at += EXPORT_DRAFTS_PER_PROCESS)
      VEC_PUSH(&round->shares,
               (struct share){(*probe)->attempts.items + at,
                              MIN((*probe)->attempts.count - at, EXPORT_DRAFTS_PER_PROCESS)});
  pool_for(round->prober->plan->options->executors->pool, round->shares.count, settle_share, round);
  VEC_FREE(&round->shares);
}

static void conclude(struct attempt *attempt) {
  struct exported_case *exported = attempt->exported;
  bool is_better = !attempt->refusal.reason &&
                   (!exported->test || attempt->test->goals.count > exported->test->goals.count);
  test_destroy(is_better ? exported->test : attempt->test);
  if (is_better) exported->test = attempt->test;
  exported->attempts++;
  if (exported->test) {
    refusal_free(&exported->refusal);
    exported->refusal = (struct refusal){0};
  } else {
    exported->wants_script =
        could_be_script(exported) &&
        (exported->attempts == RECORDED_ATTEMPTS || attempt->refusal.reason == REFUSAL_NO_CALLS);
    refusal_set(&exported->refusal, attempt->refusal.reason, attempt->refusal.detail);
  }
  refusal_free(&attempt->refusal);
}

static void start_round(struct round *round) {
  struct export_plan *plan = round->prober->plan;
  case_list_t fresh = {0};
  VEC_EACH (exported, &plan->cases)
    if (is_due(plan, exported) && !exported->attempts) VEC_PUSH(&fresh, exported);
  examine_chosen(plan, &fresh);
  VEC_FREE(&fresh);
  VEC_EACH (exported, &plan->cases) {
    if (is_due(plan, exported) && exported->had_script && could_be_script(exported))
      exported->wants_script = true;
    if (is_due(plan, exported) && !is_sequence(exported) &&
        recorded_prepare(plan->options->executors, exported->target))
      VEC_PUSH(&round->prepared, exported->target);
    VEC_EACH (goal, &exported->goals)
      if (exported->chosen && exported->stored->failure.place && goal->aim &&
          goal->aim != AIM_KILL_IN_PASSING)
        goals_add(&round->failure_kills, *goal);
    if (is_due(plan, exported))
      VEC_PUSH(&round->attempts,
               (struct attempt){exported, .test = xcalloc(1, sizeof(struct test))});
  }
}

size_t prober_write_tests(struct prober *prober) {
  struct pool *pool = prober->plan->options->executors->pool;
  struct round round = {.prober = prober};
  start_round(&round);
  size_t count = round.attempts.count;
  progress_begin("drafting the tests", count);
  case_list_t due = {0};
  VEC_EACH (attempt, &round.attempts)
    VEC_PUSH(&due, attempt->exported);
  cases_visit(prober->plan, &due, draft_case, &round);
  VEC_FREE(&due);
  VEC_EACH (target, &round.prepared)
    recorded_restore(prober->plan->options->executors, *target);
  VEC_FREE(&round.prepared);
  VEC_EACH (attempt, &round.attempts) {
    if (process_interrupted()) refusal_set(&attempt->refusal, REFUSAL_DOES_NOT_START, NULL);
    if (!attempt->refusal.reason) add_to_probe(&round, attempt);
  }
  progress_begin("building the drafts", round.probes.count);
  pool_for(pool, round.probes.count, build_probe, &round);
  progress_begin("trying the drafts", count);
  settle_all(&round);
  VEC_EACH (probe, &round.probes) {
    probe_clear(*probe);
    VEC_FREE(&(*probe)->attempts);
    free(*probe);
  }
  VEC_EACH (attempt, &round.attempts)
    conclude(attempt);
  VEC_FREE(&round.probes);
  VEC_FREE(&round.attempts);
  VEC_FREE(&round.failure_kills);
  return count;
}
