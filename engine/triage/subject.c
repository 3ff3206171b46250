#include "engine/triage/subject.h"

#include "engine/debuginfo/variables.h"
#include "engine/execute/whole_runs.h"
#include "engine/triage/aborts.h"
#include "support/text.h"
#include "support/tuning.h"

#include <math.h>
#include <string.h>

struct run subject_try(const struct subject *subject, struct run_options options) {
  options.keep_calls = true;
  options.failure = subject->failure;
  options.guide = subject->guide;
  if (target_is_whole_run(subject->target)) /* it has no baseline to take its limit from */
    options.cpu_limit_ms =
        (uint32_t)fmin(1e3 * sandbox_timeout_s(subject->options->executors->sandbox,
                                               subject->target->input->invocation),
                       INT32_MAX);
  return executor_run(executors_current(subject->options->executors), subject->target,
                      MODE_SANITIZER, subject->candidate, options);
}

void subject_run(struct subject *subject, struct run_options options) {
  struct run run = subject_try(subject, options);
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
  enum doubt doubt = subject->failure.place ? DOUBT_NONE : rules_doubt(evidence);
  finding.status = doubt ? FINDING_UNCONFIRMED : FINDING_CONFIRMED;
  finding.after = bytes_copy(subject->candidate->data, subject->candidate->size);
  return (struct fault){subject->target, evidence->fault_class, doubt, .finding = finding};
}

struct fault subject_fault(const struct subject *subject, enum fault_class fault_class,
                           struct finding finding) {
  struct evidence evidence = evidence_of(subject, fault_class);
  return fault_of(subject, &evidence, finding);
}

/* ASan names the source that was compiled, which is the test's for a library in a header. */
static bool global_is_tests(const struct triage_options *options,
                            const struct sanitizer_report *report,
                            const struct code_address *fault) {
  struct sites *sites = options->sites.of[VARIANT_SANITIZER];
  const struct site_info *any = sites_function(sites, report->object_file, "");
  if (!any || any->role == ROLE_LIBRARY) return false;
  strings_t files = variable_files(fault->module, fault->offset, report->object_name);
  bool tests = !files.count;
  VEC_EACH (file, &files) {
    any = sites_function(sites, *file, "");
    tests |= !any || any->role != ROLE_LIBRARY;
  }
  strings_free(&files);
  return tests;
}

static bool object_is_tests(const struct triage_options *options,
                            const struct sanitizer_report *report,
                            const struct code_address *fault) {
  if (report->object_file) return global_is_tests(options, report, fault);
  frames_t stack = stack_resolve(options, &report->allocation);
  bool tests = !stack_has_role(&stack, ROLE_LIBRARY) && stack_owner(&stack) < stack.count;
  VEC_FREE(&stack);
  return tests;
}

static bool is_at_precondition(const frames_t *stack) {
  size_t frames = 0;
  VEC_EACH (frame, stack)
    if (frame->role == ROLE_LIBRARY &&
        (++frames > PRECONDITION_FRAMES ||
         frame->symbol->line > frame->symbol->function_line + PRECONDITION_LINES))
      return false;
  return true;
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

static bool is_ignored(const strings_t *ignore, const struct sanitizer_report *report,
                       const char *kind) {
  return strings_match(ignore, kind) || (report->sanitizer == SANITIZER_UNDEFINED &&
                                         strings_match(ignore, FINDING_KINDS_UNDEFINED));
}

bool subject_can_find_leaks(const struct subject *subject) {
  return !subject->target->baselines[MODE_SANITIZER].leaks &&
         !strings_match(subject->options->ignore, fault_class_kind(FAULT_CLASS_LEAK));
}

bool subject_ignores(const struct subject *subject, const struct sanitizer_report *report) {
  return is_ignored(subject->options->ignore, report, report->kind);
}

/* UBSan often warns of the very operation that ASan or a signal then stops. That is one fault, and
 * the report that says most is kept: ASan's, or else UBSan's, or else the bare signal. */
static void add_unless_repeated(faults_t *faults, struct fault fault, enum sanitizer sanitizer) {
  struct fault *last = faults->count ? &faults->items[faults->count - 1] : NULL;
  const struct frame *place = &fault.finding.place;
  if (!last || last->finding.place.line != place->line ||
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

static struct fault fault_at(const struct subject *subject, struct evidence *evidence,
                             const frames_t *stack, const struct symbol *place, const char *kind) {
  const struct triage_options *options = subject->options;
  const struct sanitizer_report *report = evidence->report;
  struct finding finding =
      stack_finding(options, stack, place, kind, evidence->fault_class == FAULT_CLASS_RECURSION);
  evidence->object_is_tests =
      object_is_tests(options, report, stack->items[stack_owner(stack)].address);
  if (evidence->object_is_tests) evidence->buffers = stack_signature(stack_entered(stack)).buffers;
  bool may_be_from_null = report->fault_class == FAULT_CLASS_SIGNAL || strstr(report->kind, "null");
  evidence->passed_disabled_assertion = stack_skips_assertion(options, stack, may_be_from_null);
  const struct call *last = program_call(evidence->program, evidence->program->call_count);
  const struct stack_frame *entered = stack_entered(stack);
  evidence->undeclared_enumerator =
      last && evidence->input->kind->is_number &&
      signature_lacks_enumerator(entered->address->module, entered->address->offset, entered->depth,
                                 last);
  evidence->at_precondition = is_at_precondition(stack);
  finding.message = report->fault_class == FAULT_CLASS_ABORT
                        ? abort_explain(options, subject->target, stack, evidence)
                        : xstrdup(report->message);
  struct fault fault = fault_of(subject, evidence, finding);
  if (evidence->in_standard_library)
    fault.former_id_suppressed =
        stack_is_suppressed(options, place, fault_class_kind(FAULT_CLASS_ABORT));
  return fault;
}

void subject_add_report(const struct subject *subject, const struct sanitizer_report *report,
                        faults_t *faults) {
  const struct triage_options *options = subject->options;
  frames_t stack = stack_resolve(options, &report->stack);
  enum fault_class fault_class = report->fault_class;
  if (fault_class == FAULT_CLASS_ABORT) fault_class = abort_classify(&stack);
  struct evidence evidence = evidence_of(subject, fault_class);
  evidence.report = report;
  const char *kind = text_or(fault_class_kind(fault_class), report->kind);
  size_t place =
      fault_class == FAULT_CLASS_RECURSION ? place_of_recursion(&stack) : stack_owner(&stack);
  if (place < stack.count && stack.items[place].role == ROLE_LIBRARY &&
      !is_ignored(options->ignore, report, kind) && !rules_dismiss(&evidence))
    add_unless_repeated(faults,
                        fault_at(subject, &evidence, &stack, stack.items[place].symbol, kind),
                        report->sanitizer);
  VEC_FREE(&stack);
}
