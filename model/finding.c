#include "model/finding.h"

#include <string.h>

static const struct {
  const char *kind;
  enum fault_class fault_class;
  bool is_ours; /* findings of the class get this kind, whatever the sanitizer called them */
} kinds[] = {
    {"heap-buffer-overflow", FAULT_CLASS_HEAP_OVERRUN, false},
    {"stack-buffer-overflow", FAULT_CLASS_OVERRUN, false},
    {"stack-buffer-underflow", FAULT_CLASS_OVERRUN, false},
    {"dynamic-stack-buffer-overflow", FAULT_CLASS_OVERRUN, false},
    {"global-buffer-overflow", FAULT_CLASS_OVERRUN, false},
    {"container-overflow", FAULT_CLASS_OVERRUN, false},
    {"intra-object-overflow", FAULT_CLASS_OVERRUN, false},
    {"unknown-crash", FAULT_CLASS_OVERRUN, false},
    {"SEGV", FAULT_CLASS_SIGNAL, false},
    {"BUS", FAULT_CLASS_SIGNAL, false},
    {"FPE", FAULT_CLASS_SIGNAL, false},
    {"ILL", FAULT_CLASS_ILLEGAL, false},
    {"TRAP", FAULT_CLASS_BREAKPOINT, false},
    {"ABRT", FAULT_CLASS_ABORT, false},
    {"abort", FAULT_CLASS_ABORT, true},
    {"assertion-failure", FAULT_CLASS_ASSERTION, true},
    {"uncaught-exception", FAULT_CLASS_UNCAUGHT, true},
    {"stack-overflow", FAULT_CLASS_RECURSION, false},
    {"leak", FAULT_CLASS_LEAK, true},
    {"hang", FAULT_CLASS_HANG, true},
    {"allocation-size-too-big", FAULT_CLASS_MEMORY_LIMIT, false},
    {"out-of-memory", FAULT_CLASS_MEMORY_LIMIT, false},
    {"runaway-memory", FAULT_CLASS_MEMORY_LIMIT, true},
};

enum fault_class fault_class_of_kind(const char *kind) {
  for (size_t i = 0; kind && i < COUNT_OF(kinds); i++)
    if (strcmp(kinds[i].kind, kind) == 0) return kinds[i].fault_class;
  return FAULT_CLASS_OTHER;
}

const char *fault_class_kind(enum fault_class fault_class) {
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (kinds[i].is_ours && kinds[i].fault_class == fault_class) return kinds[i].kind;
  return NULL;
}

const char *doubt_text(enum doubt doubt) {
  static const char *const texts[] = {
      [DOUBT_CHANGED_NUMBER] =
          "a number that the test passes was changed, and the function's preconditions are unknown",
      [DOUBT_TEST_WENT_WRONG] =
          "the test had gone wrong: an earlier call gave a kind of result that it does not expect",
      [DOUBT_TESTS_OBJECT] =
          "it overruns an object of the test's, which may fit only the original input",
      [DOUBT_LATER_CALL_REFUSED] =
          "the library refuses a later call, which may suit only the original input",
      [DOUBT_ASSERTION_DISABLED] =
          "the library would perhaps have refused a later call, but its assertions are turned off",
      [DOUBT_CONSTANT_INDEX] =
          "it is in a later call with a constant index, which may fit only the original input",
      [DOUBT_NOT_REPEATED] = "it did not happen again in a new process",
  };
  return texts[doubt];
}

static void frame_free(struct frame *frame) {
  free(frame->function);
  free(frame->file);
}

void finding_free(struct finding *finding) {
  free(finding->kind);
  free(finding->message);
  free(finding->doubt);
  frame_free(&finding->place);
  VEC_EACH (frame, &finding->stack)
    frame_free(frame);
  VEC_FREE(&finding->stack);
  free(finding->case_path);
  free(finding->replay);
  bytes_free(&finding->before);
  bytes_free(&finding->after);
  *finding = (struct finding){0};
}
