#include "model/finding.h"

#include <string.h>

/* Every kind that a finding can have. */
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
    {"descriptor-leak", FAULT_CLASS_DESCRIPTOR_LEAK, true},
    {"short-read", FAULT_CLASS_SHORT_READ, true},
    {"broken-property", FAULT_CLASS_PROPERTY, true},
    {"hang", FAULT_CLASS_HANG, true},
    {"allocation-size-too-big", FAULT_CLASS_MEMORY_LIMIT, false},
    {"out-of-memory", FAULT_CLASS_MEMORY_LIMIT, false},
    {"runaway-memory", FAULT_CLASS_MEMORY_LIMIT, true},

    /* The rest of ASan's. */
    {"heap-use-after-free", FAULT_CLASS_OTHER, false},
    {"stack-use-after-scope", FAULT_CLASS_OTHER, false},
    {"stack-use-after-return", FAULT_CLASS_OTHER, false},
    {"use-after-poison", FAULT_CLASS_OTHER, false},
    {"double-free", FAULT_CLASS_OTHER, false},
    {"bad-free", FAULT_CLASS_OTHER, false},
    {"alloc-dealloc-mismatch", FAULT_CLASS_OTHER, false},
    {"new-delete-type-mismatch", FAULT_CLASS_OTHER, false},
    {"negative-size-param", FAULT_CLASS_OTHER, false},
    {"calloc-overflow", FAULT_CLASS_OTHER, false},
    {"reallocarray-overflow", FAULT_CLASS_OTHER, false},
    {"pvalloc-overflow", FAULT_CLASS_OTHER, false},
    {"invalid-allocation-alignment", FAULT_CLASS_OTHER, false},
    {"invalid-aligned-alloc-alignment", FAULT_CLASS_OTHER, false},
    {"invalid-posix-memalign-alignment", FAULT_CLASS_OTHER, false},
    {"bad-malloc_usable_size", FAULT_CLASS_OTHER, false},
    {"bad-__sanitizer_annotate_contiguous_container", FAULT_CLASS_OTHER, false},
    {"initialization-order-fiasco", FAULT_CLASS_OTHER, false},
    {"invalid-pointer-pair", FAULT_CLASS_OTHER, false},
    {"memcpy-param-overlap", FAULT_CLASS_OTHER, false},
    {"strcpy-param-overlap", FAULT_CLASS_OTHER, false},
    {"strncpy-param-overlap", FAULT_CLASS_OTHER, false},
    {"strcat-param-overlap", FAULT_CLASS_OTHER, false},
    {"strncat-param-overlap", FAULT_CLASS_OTHER, false},

    /* UBSan's, for the checks that we turn on. */
    {"signed-integer-overflow", FAULT_CLASS_ARITHMETIC, false},
    {"float-cast-overflow", FAULT_CLASS_ARITHMETIC, false},
    {"out-of-bounds-index", FAULT_CLASS_OTHER, false},
    {"invalid-bool-load", FAULT_CLASS_OTHER, false},
    {"invalid-builtin-use", FAULT_CLASS_OTHER, false},
    {"invalid-enum-load", FAULT_CLASS_INVALID_ENUM, false},
    {"integer-divide-by-zero", FAULT_CLASS_OTHER, false},
    {"missing-return", FAULT_CLASS_OTHER, false},
    {"invalid-shift-exponent", FAULT_CLASS_OTHER, false},
    {"unreachable-call", FAULT_CLASS_OTHER, false},
    {"non-positive-vla-index", FAULT_CLASS_OTHER, false},
    {"undefined-behavior", FAULT_CLASS_OTHER, false},

    /* And for those that a project may add. */
    {"unsigned-integer-overflow", FAULT_CLASS_ARITHMETIC, false},
    {"invalid-shift-base", FAULT_CLASS_ARITHMETIC, false},
    {"alignment-assumption", FAULT_CLASS_OTHER, false},
    {"dynamic-type-mismatch", FAULT_CLASS_OTHER, false},
    {"float-divide-by-zero", FAULT_CLASS_OTHER, false},
    {"function-type-mismatch", FAULT_CLASS_OTHER, false},
    {"implicit-integer-sign-change", FAULT_CLASS_OTHER, false},
    {"implicit-signed-integer-truncation", FAULT_CLASS_OTHER, false},
    {"implicit-signed-integer-truncation-or-sign-change", FAULT_CLASS_OTHER, false},
    {"implicit-unsigned-integer-truncation", FAULT_CLASS_OTHER, false},
    {"insufficient-object-size", FAULT_CLASS_OTHER, false},
    {"invalid-null-argument", FAULT_CLASS_OTHER, false},
    {"invalid-null-return", FAULT_CLASS_OTHER, false},
    {"misaligned-pointer-use", FAULT_CLASS_OTHER, false},
    {"null-pointer-use", FAULT_CLASS_OTHER, false},
    {"nullptr-after-nonzero-offset", FAULT_CLASS_OTHER, false},
    {"nullptr-with-nonzero-offset", FAULT_CLASS_OTHER, false},
    {"nullptr-with-offset", FAULT_CLASS_OTHER, false},
    {"pointer-overflow", FAULT_CLASS_OTHER, false},
};

bool finding_kind_matches_any(const char *pattern) {
  strings_t patterns = {0};
  strings_add(&patterns, pattern);
  bool matches = strings_match(&patterns, FINDING_KINDS_UNDEFINED);
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    matches |= strings_match(&patterns, kinds[i].kind);
  strings_free(&patterns);
  return matches;
}

const char *finding_kind_at(size_t index) {
  return index < COUNT_OF(kinds) ? kinds[index].kind : NULL;
}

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
      [DOUBT_DELIBERATE_ABORT] = "the library says why it aborts, so it may mean to",
      [DOUBT_HUGE_NUMBERS] = "it needs numbers far larger than any that the test passes",
      [DOUBT_UNCHECKED_NUMBER] =
          "it needs a number that the function does not check, and that may not be allowed",
      [DOUBT_AFTER_RELEASE] = "the calls end an object that may be meant to outlive another",
      [DOUBT_JOINED_OBJECTS] =
          "it meets a null in objects that were joined, and may not suit each other",
      [DOUBT_EMPTY_TEXT] = "it reads past an empty text, and may be meant only for longer ones",
      [DOUBT_CYCLE] =
          "objects hold each other, which another function detects, but may be forbidden",
      [DOUBT_HUGE_ALLOCATION] =
          "no number asks for this much memory, but the library may mean the allocation to fail",
      [DOUBT_NEVER_PASSES] =
          "no similar calls get past that line, so these may break a rule of the library's",
      [DOUBT_USED_AFTER_FAILURE] =
          "it is in a later call, and the object may not be meant for use after a failure",
      [DOUBT_ASSERTS_AFTER_FAILURE] =
          "an assertion may be how the library means to end after a failure",
      [DOUBT_UNKNOWN_RELATION] =
          "nothing shows that the two sides are meant to be equal for every input",
      [DOUBT_LITTLE_VARIETY] = "too few other inputs show that the relation holds in general",
      [DOUBT_CANONICAL_INPUT] =
          "the first call rejects some inputs, so the relation may be only for canonical ones",
      [DOUBT_FOREIGN_INPUT] =
          "it needs a kind of byte or number that the test never passes, which may not be allowed",
      [DOUBT_NOT_A_NUMBER] = "a side holds a NaN or an infinity, which need not equal itself",
      [DOUBT_TESTS_LIMIT] = "a buffer or a length of the test's may fit only the original input",
      [DOUBT_SILENT_FAILURE] =
          "one side is the same in every breach, which may be how a call says that it failed",
      [DOUBT_ESCAPED_EXCEPTION] =
          "the function reports other errors in its own way, but may be meant to throw this one",
      [DOUBT_MISUSE_NULL] = "the test passes on a null result",
      [DOUBT_MISUSE_ACCESSOR] = "the test calls a function whose precondition no longer holds",
      [DOUBT_MISUSE_BUFFER] =
          "the test's buffer is too small, and the library is not told its size",
      [DOUBT_MISUSE_ENUMERATOR] = "the test passes a value that its enum does not declare",
      [DOUBT_MISUSE_SIZE] = "the test asks for far more time or memory than before",
  };
  return texts[doubt];
}

struct frame frame_copy(const struct frame *frame) {
  return (struct frame){frame->function ? xstrdup(frame->function) : NULL,
                        frame->file ? xstrdup(frame->file) : NULL, frame->line};
}

void frame_free(struct frame *frame) {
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
  free(finding->failure);
  VEC_EACH (frame, &finding->failure_stack)
    frame_free(frame);
  VEC_FREE(&finding->failure_stack);
  free(finding->unchanged_test);
  free(finding->calls);
  free(finding->case_path);
  free(finding->replay);
  bytes_free(&finding->before);
  bytes_free(&finding->after);
  free(finding->before_source);
  free(finding->after_source);
  *finding = (struct finding){0};
}
