#include "engine/triage/triage.h"

#include "engine/execute/lift.h"
#include "engine/triage/find_loop.h"
#include "engine/triage/leaks.h"
#include "engine/triage/rules.h"
#include "support/process.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

/* A candidate, and its last run under the sanitizers. */
struct subject {
  const struct triage_options *options;
  struct target *target;
  const struct bytes *candidate;
  struct run_result result;
  struct lifted_run run;
};

static void run_sanitized(struct subject *subject, struct run_options options) {
  options.keep_calls = true;
  struct run run = executor_run(executors_current(subject->options->executors), subject->target,
                                MODE_SANITIZER, subject->candidate, options);
  lifted_run_free(&subject->run);
  subject->run = lift_run(&run);
  subject->result = run.result;
}

static struct evidence evidence_of(const struct subject *subject, enum fault_class fault_class) {
  const struct target *target = subject->target;
  return (struct evidence){.input = target->input,
                           .candidate = subject->candidate,
                           .reader_number = target->rules.reader,
                           .reader_site = target->baselines[MODE_SANITIZER].reader_site,
                           .program = &subject->run.program,
                           .observation = &subject->run.observation,
                           .fault_class = fault_class};
}

static struct fault fault_of(const struct subject *subject, const struct evidence *evidence,
                             struct finding finding) {
  enum doubt doubt = rules_doubt(evidence);
  finding.status = doubt ? FINDING_UNCONFIRMED : FINDING_CONFIRMED;
  finding.after = bytes_copy(subject->candidate->data, subject->candidate->size);
  return (struct fault){subject->target, evidence->fault_class, doubt, finding};
}

static bool object_is_tests(const struct triage_options *options,
                            const struct sanitizer_report *report) {
  if (report->object_file) {
    const struct site_info *any =
        sites_function(options->sites.of[VARIANT_SANITIZER], report->object_file, "");
    return any && any->role != ROLE_LIBRARY;
  }
  frames_t stack = stack_resolve(options, &report->allocation);
  bool tests = !stack_has_role(&stack, ROLE_LIBRARY) && stack_owner(&stack) < stack.count;
  VEC_FREE(&stack);
  return tests;
}

/* The sanitizers see only SIGABRT. The stack tells what raised it. */
static enum fault_class classify(const struct sanitizer_report *report, const frames_t *stack) {
  if (report->fault_class != FAULT_CLASS_ABORT) return report->fault_class;
  if (stack_passes(stack, "__cxa_throw") || stack_passes(stack, "__cxa_rethrow"))
    return FAULT_CLASS_UNCAUGHT;
  return stack_passes(stack, "__assert") ? FAULT_CLASS_ASSERTION : FAULT_CLASS_ABORT;
}

static char *message_of(const struct evidence *evidence) {
  if (evidence->fault_class == FAULT_CLASS_UNCAUGHT) return xstrdup("an exception was not caught");
  if (evidence->report->fault_class != FAULT_CLASS_ABORT) return xstrdup(evidence->report->message);
  const char *said = NULL;
  for (const char *at = evidence->observation->errors; (at = strstr(at, "Assertion `")); at++)
    said = at;
  if (said && evidence->fault_class == FAULT_CLASS_ASSERTION)
    return xmemdup(said, strcspn(said, "\n"));
  return xstrdup("abort() was called");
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

/* The index of the frame that the fault is put down to, or the count. */
static size_t place_of(const frames_t *stack, enum fault_class fault_class) {
  size_t place =
      fault_class == FAULT_CLASS_RECURSION ? place_of_recursion(stack) : stack_owner(stack);
  if (fault_class == FAULT_CLASS_LEAK) /* a test may lend the library its allocator */
    while (place < stack->count && stack->items[place].role != ROLE_LIBRARY)
      place++;
  return place;
}

static bool is_ignored(const strings_t *ignore, const struct sanitizer_report *report,
                       const char *kind) {
  return strings_match(ignore, kind) ||
         (report->sanitizer == SANITIZER_UNDEFINED && strings_match(ignore, "undefined"));
}

/* UBSan often warns of the very operation that ASan or a signal then stops. That is one fault, and
 * the report that says most is kept: ASan's, or else UBSan's, or else the bare signal. */
static void add_unless_repeated(faults_t *faults, struct fault fault, enum sanitizer sanitizer) {
  struct fault *last = faults->count ? &faults->items[faults->count - 1] : NULL;
  const struct frame *place = &fault.finding.place;
  if (!last || sanitizer == SANITIZER_LEAK || last->finding.place.line != place->line ||
      strcmp(last->finding.place.function, place->function) != 0) {
    VEC_PUSH(faults, fault);
  } else if (sanitizer == SANITIZER_UNDEFINED || fault.fault_class == FAULT_CLASS_SIGNAL ||
             fault.fault_class == FAULT_CLASS_ILLEGAL) {
    finding_free(&fault.finding);
  } else {
    finding_free(&last->finding);
    *last = fault;
  }
}

static void triage_report(const struct subject *subject, const struct sanitizer_report *report,
                          faults_t *faults) {
  const struct triage_options *options = subject->options;
  frames_t stack = stack_resolve(options, &report->stack);
  struct evidence evidence = evidence_of(subject, classify(report, &stack));
  evidence.report = report;
  const char *kind = text_or(fault_class_kind(evidence.fault_class), report->kind);
  size_t place = place_of(&stack, evidence.fault_class);
  if (place < stack.count && stack.items[place].role == ROLE_LIBRARY &&
      !is_ignored(options->ignore, report, kind) && !rules_dismiss(&evidence)) {
    evidence.object_is_tests = object_is_tests(options, report);
    evidence.passed_disabled_assertion = stack_skips_assertion(options, &stack);
    struct finding finding =
        stack_finding(options, &stack, place, kind, evidence.fault_class == FAULT_CLASS_RECURSION);
    finding.message = message_of(&evidence);
    add_unless_repeated(faults, fault_of(subject, &evidence, finding), report->sanitizer);
  }
  VEC_FREE(&stack);
}

/* An observation says whether the test went wrong, but not whether that was before or after a
 * warning of UBSan's, which lets the run go on. A second run that stops there shows which. */
static faults_t faults_before_going_wrong(struct subject *subject) {
  faults_t faults = {0};
  run_sanitized(subject, (struct run_options){0});
  subject->run.observation.went_wrong = 0;
  VEC_EACH (report, &subject->run.observation.reports)
    triage_report(subject, report, &faults);
  return faults;
}

static faults_t leaks_in_calls(const struct subject *subject, uint32_t calls) {
  faults_t faults = {0};
  sanitizer_reports_t leaks = leaks_of_library(executors_current(subject->options->executors),
                                               subject->target, subject->candidate, calls);
  VEC_EACH (leak, &leaks)
    triage_report(subject, leak, &faults);
  sanitizer_reports_free(&leaks);
  return faults;
}

/* A program that is wholly under test may leave blocks behind when it exits with an error. */
static bool ends_as_usual(const struct subject *subject) {
  const struct baseline *baseline = &subject->target->baselines[MODE_SANITIZER];
  return subject->result.outcome == baseline->outcome && subject->result.status == baseline->status;
}

faults_t triage_candidate(const struct triage_options *options, struct target *target,
                          const struct bytes *candidate, bool find_leaks) {
  struct subject subject = {options, target, .candidate = candidate};
  find_leaks &= !target->baselines[MODE_SANITIZER].leaks &&
                !strings_match(options->ignore, fault_class_kind(FAULT_CLASS_LEAK));
  run_sanitized(&subject,
                (struct run_options){.go_on = true, .flags = find_leaks ? BATCH_FIND_LEAKS : 0});
  const struct observation *seen = &subject.run.observation;
  size_t calls = subject.run.program.call_count;
  /* A run that dies in test code is not searched for leaks, so it may have some. */
  bool may_leak =
      seen->went_wrong || (!seen->ended_in_call && !outcome_is_normal(subject.result.outcome));
  uint32_t sound_calls = seen->went_wrong ? seen->went_wrong : calls - seen->ended_in_call;
  faults_t faults = {0};
  VEC_EACH (report, &seen->reports) {
    may_leak |= report->sanitizer == SANITIZER_LEAK;
    if (report->sanitizer != SANITIZER_LEAK || (!calls && ends_as_usual(&subject)))
      triage_report(&subject, report, &faults);
  }
  if (seen->went_wrong && faults.count && seen->reports.items[0].sanitizer == SANITIZER_UNDEFINED)
    faults_append(&faults, faults_before_going_wrong(&subject));
  if (find_leaks && may_leak && sound_calls)
    faults_append(&faults, leaks_in_calls(&subject, sound_calls));
  lifted_run_free(&subject.run);
  return faults;
}

faults_t triage_hang(const struct triage_options *options, struct target *target,
                     const struct bytes *candidate) {
  faults_t faults = {0};
  struct run_options wide = {.cost_limit =
                                 HANG_COST + HANG_COST_FACTOR * target->baselines[MODE_PLAIN].cost};
  enum outcome outcome =
      executor_run(executors_current(options->executors), target, MODE_PLAIN, candidate, wide)
          .result.outcome;
  enum fault_class fault_class =
      outcome == OUTCOME_TOO_BIG ? FAULT_CLASS_MEMORY_LIMIT : FAULT_CLASS_HANG;
  const char *kind = fault_class_kind(fault_class);
  if ((outcome != OUTCOME_TOO_SLOW && outcome != OUTCOME_TOO_BIG) ||
      strings_match(options->ignore, kind))
    return faults;
  struct subject subject = {options, target, .candidate = candidate};
  frames_t stack = find_loop(options, target, candidate, &subject.run);
  size_t place = stack_owner(&stack);
  if (place < stack.count && stack.items[place].role == ROLE_LIBRARY) {
    struct finding finding = stack_finding(options, &stack, place, kind, true);
    finding.message =
        outcome == OUTCOME_TOO_BIG
            ? xformat("it uses more than %" PRIu64 " MB",
                      options->executors->sandbox->limits.run_memory_mb)
            : xstrdup("it has not ended after a billion branches, or many seconds of work");
    struct evidence evidence = evidence_of(&subject, fault_class);
    VEC_PUSH(&faults, fault_of(&subject, &evidence, finding));
  }
  VEC_FREE(&stack);
  lifted_run_free(&subject.run);
  return faults;
}

faults_t triage_one(const struct triage_options *options, struct triage_request request) {
  struct target_candidate candidate = request.candidate;
  faults_t faults = {0};
  if (fault_class_is_limit(request.expected))
    faults = triage_hang(options, candidate.target, candidate.bytes);
  return faults.count
             ? faults
             : triage_candidate(options, candidate.target, candidate.bytes, request.find_leaks);
}

struct triage_job {
  const struct triage_options *options;
  const triage_requests_t *requests;
  double deadline;
  faults_t *found; /* for each request */
};

static void run_request(void *context, size_t index) {
  const struct triage_job *job = context;
  if (job->requests->items[index].candidate.target && clock_seconds() < job->deadline)
    job->found[index] = triage_one(job->options, job->requests->items[index]);
}

faults_t *triage_each(const struct triage_options *options, const triage_requests_t *requests,
                      double deadline) {
  struct triage_job job = {options, requests, deadline,
                           xcalloc(requests->count, sizeof *job.found)};
  pool_for(options->executors->pool, requests->count, run_request, &job);
  return job.found;
}
