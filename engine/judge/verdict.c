#include "engine/judge/verdict.h"

#include "engine/judge/leaks.h"
#include "engine/judge/loops.h"

#include <inttypes.h>

/* A hang is a run that takes a thousand times the original's branches, and a billion more. */
#define HANG_COST UINT64_C(1000000000)
enum { HANG_FACTOR = 1000 };

struct trial {
  const struct workspace *workspace;
  struct input *input;
  const struct bytes *candidate;
  struct run run;
  suspects_t *suspects;
};

static const struct call_event *event_of(const struct trial *trial, uint32_t call) {
  bool kept = call >= 1 && call <= trial->run.calls.count && call <= CALLS_MAX_EVENTS;
  return kept ? &trial->run.events[call - 1] : NULL;
}

/* A test that feeds the input piece by piece reads it anew with each call from the same place. */
static bool is_after_reader(const struct trial *trial) {
  const struct call_event *current = event_of(trial, trial->run.calls.count);
  return trial->run.calls.count > trial->input->rules.reader && trial->input->rules.reader > 0 &&
         (!current || current->site != trial->input->baselines[MODE_CHECKED].reader_site);
}

/* A literal's buffer with room to spare is also for output, and was made to fit the original's. */
static bool overfills_spare_room(const struct trial *trial, const struct alarm *alarm) {
  struct input_shape shape = trial->input->shape;
  uint64_t size = alarm->object_end - alarm->object_start;
  return shape.kind == INPUT_LITERAL && strstr(alarm->message, "write") &&
         (shape.max_size || size > trial->candidate->size + shape.element_size);
}

static bool overruns_tests_object(const struct trial *trial, const struct alarm *alarm) {
  if (!strstr(alarm->kind, "overflow") && !strstr(alarm->kind, "underflow") &&
      strcmp(alarm->kind, "unknown-crash") != 0)
    return false;
  const struct call_summary *calls = &trial->run.calls;
  for (uint32_t i = 0; i < calls->holder_count && !overfills_spare_room(trial, alarm); i++)
    if (calls->holders[i] >= alarm->object_start && calls->holders[i] <= alarm->object_end &&
        (calls->holders[i] < alarm->object_end || alarm->object_end - alarm->object_start <= 1))
      return false;
  if (alarm->maker_file) {
    const struct site_info *any =
        sites_function(trial->workspace->sites[VARIANT_SANITIZER], alarm->maker_file, "");
    return any ? any->role != ROLE_LIBRARY : false;
  }
  frames_t maker = stack_resolve(trial->workspace, &alarm->maker);
  bool tests = !stack_has_role(&maker, ROLE_LIBRARY) && stack_owner(&maker) < maker.count;
  VEC_FREE(&maker);
  return tests;
}

static bool is_refusal(const char *kind) {
  return strcmp(kind, "abort") == 0 || strcmp(kind, "assertion-failure") == 0 ||
         strcmp(kind, "ILL") == 0 || strcmp(kind, "TRAP") == 0;
}

/* An accessor that is given a value of another type reads what is not there. */
static bool passes_missing_assertion(const struct trial *trial, const struct alarm *alarm) {
  if (!alarm->stack.count || strstr(alarm->message, "write")) return false;
  frames_t stack = stack_resolve(trial->workspace, &alarm->stack);
  bool passes = stack_skips_assertion(trial->workspace, &stack);
  VEC_FREE(&stack);
  return passes;
}

static const char *doubt_about(const struct trial *trial, const struct alarm *alarm,
                               const char *kind) {
  const struct call_summary *calls = &trial->run.calls;
  if (bytes_equal(trial->candidate, &trial->input->original)) return NULL;
  if (trial->input->shape.kind == INPUT_CONSTANT)
    return "a number that the test passes was changed, and the function's preconditions are "
           "unknown";
  if (alarm->source == ALARM_LEAK) return NULL;
  if (calls->went_wrong)
    return "the test had gone wrong: an earlier call gave a kind of result that it does not expect";
  if (overruns_tests_object(trial, alarm))
    return "it overruns an object of the test's, which may fit only the original input";
  if (is_after_reader(trial) && is_refusal(kind))
    return "the library refuses a later call, which may suit only the original input";
  if (is_after_reader(trial) && passes_missing_assertion(trial, alarm))
    return "the library would perhaps have refused a later call, but its assertions are turned off";
  if (is_after_reader(trial) && calls->constant_index)
    return "it is in a later call with a constant index, which may fit only the original input";
  return NULL;
}

static const char *kind_of(const struct alarm *alarm, const frames_t *stack) {
  if (strcmp(alarm->kind, "ABRT") != 0)
    return strstr("allocation-size-too-big out-of-memory", alarm->kind) ? "runaway-memory"
                                                                        : alarm->kind;
  if (stack_passes(stack, "__cxa_throw") || stack_passes(stack, "__cxa_rethrow"))
    return "uncaught-exception";
  return stack_passes(stack, "__assert") ? "assertion-failure" : "abort";
}

static char *message_of(const struct trial *trial, const struct alarm *alarm, const char *kind) {
  const char *said = NULL;
  for (const char *at = trial->run.errors; (at = strstr(at, "Assertion `")); at++)
    said = at;
  if (said && strcmp(kind, "assertion-failure") == 0) return xmemdup(said, strcspn(said, "\n"));
  if (strcmp(kind, "uncaught-exception") == 0) return xstrdup("an exception was not caught");
  return xstrdup(strcmp(alarm->kind, "ABRT") == 0 ? "abort() was called" : alarm->message);
}

/* Where the stack ran out is chance, so a recursion is placed at its most frequent line. */
static size_t place_of_recursion(const frames_t *stack) {
  size_t best = stack_owner(stack), best_count = 0;
  for (size_t i = 0; i < stack->count; i++) {
    const struct symbol *symbol = stack->items[i].symbol;
    size_t count = 0;
    VEC_EACH (frame, stack)
      count += frame->symbol == symbol;
    if (stack->items[i].role == ROLE_SYSTEM || count < 3) continue;
    if (!best_count || strcmp(symbol->linkage_name, stack->items[best].symbol->linkage_name) < 0)
      best = i, best_count = count;
  }
  return best;
}

static bool is_ignored(const struct trial *trial, const struct alarm *alarm, const char *kind) {
  const strings_t *ignore = &trial->workspace->settings->ignore;
  return settings_list_has(ignore, kind) ||
         (alarm->source == ALARM_UNDEFINED && settings_list_has(ignore, "undefined"));
}

static void add_suspect(const struct trial *trial, struct finding finding, const char *doubt) {
  finding.status = doubt ? FINDING_UNCONFIRMED : FINDING_CONFIRMED;
  finding.doubt = doubt ? xstrdup(doubt) : NULL;
  finding.after = bytes_copy(trial->candidate->data, trial->candidate->size);
  VEC_PUSH(trial->suspects, (struct suspect){trial->input, finding});
}

/* UBSan often warns of the very operation that ASan or a signal then stops. That is one fault: ASan
 * says more of an access, and UBSan more than a bare signal. False if the new one is to go. */
static bool displace_echo(const struct trial *trial, size_t first, const struct finding *finding,
                          const struct alarm *alarm) {
  suspects_t *suspects = trial->suspects;
  if (suspects->count == first || alarm->source == ALARM_LEAK) return true;
  struct finding *earlier = &suspects->items[suspects->count - 1].finding;
  if (earlier->place.line != finding->place.line ||
      strcmp(earlier->place.function, finding->place.function) != 0)
    return true;
  if (alarm->source == ALARM_UNDEFINED || strstr("SEGV FPE BUS ILL", alarm->kind)) return false;
  finding_free(earlier);
  suspects->count--;
  return true;
}

static void judge_alarm(const struct trial *trial, const struct alarm *alarm, size_t first) {
  frames_t stack = stack_resolve(trial->workspace, &alarm->stack);
  const char *kind = kind_of(alarm, &stack);
  bool recursion = strcmp(kind, "stack-overflow") == 0;
  size_t place = recursion ? place_of_recursion(&stack) : stack_owner(&stack);
  if (alarm->source == ALARM_LEAK) /* a test may lend the library its allocator */
    while (place < stack.count && stack.items[place].role != ROLE_LIBRARY)
      place++;
  bool counts = place < stack.count && stack.items[place].role == ROLE_LIBRARY &&
                !is_ignored(trial, alarm, kind);
  /* To throw at bad input is a library's right; it is the test that did not catch. */
  if (trial->run.calls.count && (strcmp(kind, "uncaught-exception") == 0)) counts = false;
  if (counts) {
    struct finding finding = stack_finding(trial->workspace, &stack, place, kind, recursion);
    finding.message = message_of(trial, alarm, kind);
    if (displace_echo(trial, first, &finding, alarm))
      add_suspect(trial, finding, doubt_about(trial, alarm, kind));
    else
      finding_free(&finding);
  }
  VEC_FREE(&stack);
}

static alarms_t run_checked(struct trial *trial, struct run_options options) {
  options.keep_events = true;
  trial->run = executor_run(workspace_executor(trial->workspace), trial->input, MODE_CHECKED,
                            trial->candidate, options);
  return sanitizer_parse(trial->run.report);
}

/* The summary of calls describes a run's end, and UBSan lets a run go on. So when the test went
 * wrong, a second run that stops there shows which of the alarms came before. */
static void judge_before_going_wrong(struct trial *trial) {
  size_t first = trial->suspects->count;
  alarms_t alarms = run_checked(trial, (struct run_options){0});
  trial->run.calls.went_wrong = 0;
  VEC_EACH (alarm, &alarms)
    judge_alarm(trial, alarm, first);
  alarms_free(&alarms);
}

static void judge_leaks_in_calls(struct trial *trial, struct call_summary calls) {
  uint32_t sound = calls.went_wrong ? calls.went_wrong : calls.count - (calls.in_call != 0);
  if (!sound) return;
  alarms_t leaks =
      leaks_of_library(workspace_executor(trial->workspace), trial->input, trial->candidate, sound);
  VEC_EACH (leak, &leaks)
    judge_alarm(trial, leak, trial->suspects->count);
  alarms_free(&leaks);
}

/* A program that is wholly under test may leave blocks behind when it gives up. */
static bool ends_as_usual(const struct trial *trial) {
  const struct baseline *baseline = &trial->input->baselines[MODE_CHECKED];
  return trial->run.result.outcome == baseline->outcome &&
         trial->run.result.status == baseline->status;
}

void verdict_check(const struct workspace *workspace, struct input *input,
                   const struct bytes *candidate, bool find_leaks, suspects_t *suspects) {
  struct trial trial = {workspace, input, candidate, .suspects = suspects};
  find_leaks &= !input->baselines[MODE_CHECKED].leaks &&
                !settings_list_has(&workspace->settings->ignore, "leak");
  size_t first = suspects->count;
  alarms_t alarms = run_checked(
      &trial, (struct run_options){.watch = true, .flags = find_leaks ? BATCH_FIND_LEAKS : 0});
  struct call_summary calls = trial.run.calls;
  bool may_leak = !calls.in_call && !outcome_is_normal(trial.run.result.outcome); /* not searched */
  VEC_EACH (alarm, &alarms) {
    may_leak |= alarm->source == ALARM_LEAK;
    if (alarm->source != ALARM_LEAK || (!calls.count && ends_as_usual(&trial)))
      judge_alarm(&trial, alarm, first);
  }
  bool warned =
      suspects->count > first && alarms.count && alarms.items[0].source == ALARM_UNDEFINED;
  alarms_free(&alarms);
  if (calls.went_wrong && warned) judge_before_going_wrong(&trial);
  if (find_leaks && (may_leak || calls.went_wrong)) judge_leaks_in_calls(&trial, calls);
}

void verdict_check_limits(const struct workspace *workspace, struct input *input,
                          const struct bytes *candidate, suspects_t *suspects) {
  struct trial trial = {workspace, input, candidate, .suspects = suspects};
  struct run_options wide = {.cost_limit =
                                 HANG_COST + HANG_FACTOR * input->baselines[MODE_PLAIN].cost};
  enum outcome outcome =
      executor_run(workspace_executor(workspace), input, MODE_PLAIN, candidate, wide)
          .result.outcome;
  const char *kind = outcome == OUTCOME_TOO_BIG ? "runaway-memory" : "hang";
  if ((outcome != OUTCOME_TOO_SLOW && outcome != OUTCOME_TOO_BIG) ||
      settings_list_has(&workspace->settings->ignore, kind))
    return;
  frames_t stack = loops_locate(workspace, input, candidate, &trial.run);
  size_t place = stack_owner(&stack);
  if (place < stack.count && stack.items[place].role == ROLE_LIBRARY) {
    struct finding finding = stack_finding(workspace, &stack, place, kind, true);
    finding.message =
        outcome == OUTCOME_TOO_BIG
            ? xformat("it uses more than %" PRIu64 " MB", workspace->settings->run_memory_mb)
            : xstrdup("it has not ended after a billion branches, or many seconds of work");
    add_suspect(&trial, finding,
                doubt_about(&trial,
                            &(struct alarm){.kind = finding.kind, .message = finding.message},
                            kind));
  }
  VEC_FREE(&stack);
}

bool verdict_is_about_limits(const char *kind) {
  return strcmp(kind, "hang") == 0 || strcmp(kind, "runaway-memory") == 0;
}

void verdict_replay(const struct workspace *workspace, struct input *input,
                    const struct bytes *candidate, const char *kind, suspects_t *suspects) {
  size_t count = suspects->count;
  if (kind && verdict_is_about_limits(kind))
    verdict_check_limits(workspace, input, candidate, suspects);
  if (suspects->count == count) verdict_check(workspace, input, candidate, true, suspects);
}

size_t suspects_merge(suspects_t *into, suspects_t *from) {
  size_t news = 0;
  VEC_EACH (suspect, from) {
    struct suspect *known = NULL;
    VEC_EACH (other, into)
      if (strcmp(other->finding.id, suspect->finding.id) == 0) known = other;
    if (!known) {
      VEC_PUSH(into, *suspect);
    } else if (suspect->finding.status < known->finding.status) {
      finding_free(&known->finding);
      *known = *suspect;
    } else {
      finding_free(&suspect->finding);
      continue;
    }
    news++;
  }
  VEC_FREE(from);
  return news;
}

void suspects_free(suspects_t *suspects) {
  VEC_EACH (suspect, suspects)
    finding_free(&suspect->finding);
  VEC_FREE(suspects);
}
