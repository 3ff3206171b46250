#include "engine/triage/aborts.h"

#include <ctype.h>
#include <string.h>

enum { MAX_MESSAGE_BYTES = 300 };

/* libstdc++ makes its checks at -O0 from version 15 on, and in any with _GLIBCXX_ASSERTIONS. */
static bool is_in_standard_library(const frames_t *stack) {
  return stack_passes(stack, "std::__glibcxx_assert_fail") ||
         stack_passes(stack, "std::__1::__libcpp_verbose_abort");
}

enum fault_class abort_classify(const frames_t *stack) {
  if (stack_passes(stack, "__cxa_throw") || stack_passes(stack, "__cxa_rethrow"))
    return FAULT_CLASS_UNCAUGHT;
  return stack_passes(stack, "__assert") || is_in_standard_library(stack) ? FAULT_CLASS_ASSERTION
                                                                          : FAULT_CLASS_ABORT;
}

bool abort_is_library_throw(const struct triage_options *options,
                            const sanitizer_reports_t *reports) {
  bool threw = false;
  VEC_EACH (report, reports) {
    if (report->fault_class != FAULT_CLASS_ABORT) continue;
    frames_t stack = stack_resolve(options, &report->stack);
    size_t owner = stack_owner(&stack);
    threw |= abort_classify(&stack) == FAULT_CLASS_UNCAUGHT && owner < stack.count &&
             stack.items[owner].role == ROLE_LIBRARY;
    VEC_FREE(&stack);
  }
  return threw;
}

/* ASan writes a line of its own to standard error when it gets a signal. */
static size_t length_before_signal(const char *errors) {
  const char *mark = strstr(errors, "AddressSanitizer:DEADLYSIGNAL");
  return mark ? (size_t)(mark - errors) : strlen(errors);
}

/* Blank lines do not count. */
static char *last_line(const char *text) {
  const char *end = text + length_before_signal(text);
  while (end > text && isspace((unsigned char)end[-1]))
    end--;
  const char *start = end;
  while (start > text && start[-1] != '\n')
    start--;
  return xmemdup(start, end - start);
}

/* Of "program: file:line: function: Assertion `x' failed.", the last part. */
static char *assertion_message(const char *errors) {
  char *line = last_line(errors);
  const char *said = strcasestr(line, ": assertion ");
  char *message = xformat("%.*s", MAX_MESSAGE_BYTES, said ? said + 2 : "an assertion failed");
  free(line);
  return message;
}

/* Other system code that aborts, such as free or std::terminate, prints messages of its own. */
static bool calls_abort_itself(const frames_t *stack) {
  size_t owner = stack_owner(stack);
  const char *callee = owner ? stack->items[owner - 1].symbol->function : "";
  return strcmp(callee, "abort") == 0 || strcmp(callee, "__GI_abort") == 0;
}

static const char *errors_until(const struct triage_options *options, const struct target *target,
                                const struct bytes *candidate, uint32_t last_moment) {
  return executor_run(executors_current(options->executors), target, MODE_SANITIZER, candidate,
                      (struct run_options){.go_on = true, .last_moment = last_moment})
      .errors;
}

/* The line is the library's reason unless the test wrote it before the call, or it is one that is
 * also written when all goes well. */
static bool is_reason(const struct triage_options *options, const struct target *target,
                      const struct evidence *evidence, const char *line) {
  uint32_t calls = evidence->program->call_count;
  if (calls > 1 && strlen(errors_until(options, target, evidence->candidate, 2 * calls - 1)) >=
                       length_before_signal(evidence->observation->errors))
    return false;
  return !strstr(errors_until(options, target, &target->input->original, 0), line);
}

char *abort_explain(const struct triage_options *options, const struct target *target,
                    const frames_t *stack, struct evidence *evidence) {
  const char *errors = evidence->observation->errors;
  evidence->in_standard_library = is_in_standard_library(stack);
  if (evidence->fault_class == FAULT_CLASS_UNCAUGHT) return xstrdup("an exception was not caught");
  if (evidence->fault_class == FAULT_CLASS_ASSERTION) return assertion_message(errors);
  char *line = last_line(errors);
  bool has_reason = *line && is_reason(options, target, evidence, line);
  evidence->said_why = has_reason && calls_abort_itself(stack);
  char *message = has_reason ? xformat("abort() was called after: %.*s", MAX_MESSAGE_BYTES, line)
                             : xstrdup("abort() was called");
  free(line);
  return message;
}
