/* A finding: one kind of fault at one place in the code under test. */
#pragma once

#include "support/bytes.h"

/* What sort of thing went wrong. A finding's `kind` is a finer name for users, most of them the
 * sanitizers' own; code asks for the class. */
enum fault_class {
  FAULT_CLASS_OTHER,        /* any other memory error or undefined behaviour */
  FAULT_CLASS_HEAP_OVERRUN, /* an access outside an allocated block */
  FAULT_CLASS_OVERRUN,      /* the same for any other object */
  FAULT_CLASS_ARITHMETIC,   /* a result that does not fit its type */
  FAULT_CLASS_SIGNAL,       /* SEGV, BUS or FPE, of which the sanitizers know no more */
  FAULT_CLASS_ILLEGAL,      /* SIGILL, as from __builtin_trap */
  FAULT_CLASS_BREAKPOINT,   /* SIGTRAP, as from __builtin_debugtrap */
  FAULT_CLASS_ABORT,
  FAULT_CLASS_ASSERTION,
  FAULT_CLASS_UNCAUGHT, /* an exception */
  FAULT_CLASS_RECURSION,
  FAULT_CLASS_LEAK,
  FAULT_CLASS_HANG,
  FAULT_CLASS_MEMORY_LIMIT,
};

/* In the setting `ignore`, this stands for all of UBSan's kinds. */
#define FINDING_KINDS_UNDEFINED "undefined"

/* Whether a shell pattern of that setting matches any kind that a finding can have, or that word.
 */
bool finding_kind_matches_any(const char *pattern);

/* Each of those kinds in turn, and then null. */
const char *finding_kind_at(size_t index);

/* The class of a kind that a sanitizer printed or that was stored with a case; OTHER for null. */
enum fault_class fault_class_of_kind(const char *kind);

/* The kind that findings of this class have; null if they keep the sanitizer's. */
const char *fault_class_kind(enum fault_class fault_class);

/* Whether it shows only when a run passes a limit on time or memory. */
static inline bool fault_class_is_limit(enum fault_class fault_class) {
  return fault_class == FAULT_CLASS_HANG || fault_class == FAULT_CLASS_MEMORY_LIMIT;
}

/* Why a fault may be the test's doing and not the library's. engine/triage/rules.c decides. */
enum doubt {
  DOUBT_NONE,
  DOUBT_CHANGED_NUMBER,
  DOUBT_TEST_WENT_WRONG,
  DOUBT_TESTS_OBJECT,
  DOUBT_LATER_CALL_REFUSED,
  DOUBT_ASSERTION_DISABLED,
  DOUBT_CONSTANT_INDEX,
  DOUBT_NOT_REPEATED,
};

/* The doubt in words, or null for none. */
const char *doubt_text(enum doubt doubt);

struct frame {
  char *function;
  char *file; /* null if unknown */
  uint32_t line;
};

enum finding_status { FINDING_CONFIRMED, FINDING_UNCONFIRMED, FINDING_SUPPRESSED };

struct finding {
  char id[9];
  enum finding_status status;
  char *kind;    /* "heap-buffer-overflow", "abort", "signed-integer-overflow", ... */
  char *message; /* one line, such as the sanitizer's own */
  char *doubt;   /* why it is unconfirmed, in the words of the release that found it; or null */
  struct frame place; /* the innermost frame in the code under test */
  VEC(struct frame) stack;
  size_t input;    /* an index into the inputs */
  char *case_path; /* relative to the output directory */
  char *replay;    /* the shell command that replays it */
  struct bytes before, after;
};

void finding_free(struct finding *finding);
