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
  FAULT_CLASS_INVALID_ENUM, /* a load of a value outside its enum's range */
  FAULT_CLASS_SIGNAL,       /* SEGV, BUS or FPE, of which the sanitizers know no more */
  FAULT_CLASS_ILLEGAL,      /* SIGILL, as from __builtin_trap */
  FAULT_CLASS_BREAKPOINT,   /* SIGTRAP, as from __builtin_debugtrap */
  FAULT_CLASS_ABORT,
  FAULT_CLASS_ASSERTION,
  FAULT_CLASS_UNCAUGHT, /* an exception */
  FAULT_CLASS_RECURSION,
  FAULT_CLASS_LEAK,
  FAULT_CLASS_DESCRIPTOR_LEAK,
  FAULT_CLASS_SHORT_READ, /* one that is taken for a full one */
  FAULT_CLASS_HANG,
  FAULT_CLASS_MEMORY_LIMIT,
  FAULT_CLASS_PROPERTY, /* a relation that a test asserts does not hold */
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
  DOUBT_DELIBERATE_ABORT,
  DOUBT_HUGE_NUMBERS,
  DOUBT_UNCHECKED_NUMBER, /* this and the next six are for new calls */
  DOUBT_AFTER_RELEASE,
  DOUBT_JOINED_OBJECTS,
  DOUBT_EMPTY_TEXT,
  DOUBT_CYCLE,
  DOUBT_HUGE_ALLOCATION,
  DOUBT_NEVER_PASSES,
  DOUBT_USED_AFTER_FAILURE,
  DOUBT_ASSERTS_AFTER_FAILURE,
  DOUBT_UNKNOWN_RELATION, /* from here on, they are for properties */
  DOUBT_LITTLE_VARIETY,
  DOUBT_CANONICAL_INPUT,
  DOUBT_FOREIGN_INPUT,
  DOUBT_NOT_A_NUMBER,
  DOUBT_TESTS_LIMIT,
  DOUBT_SILENT_FAILURE,
  DOUBT_ESCAPED_EXCEPTION,

  /* With these it plainly is. Such a fault is a misuse: it is counted, and is no finding. */
  DOUBT_MISUSE_NULL,
  DOUBT_MISUSE_ACCESSOR,
  DOUBT_MISUSE_BUFFER,
  DOUBT_MISUSE_SIZE,
  DOUBT_MISUSE_ENUMERATOR,
};

static inline bool doubt_is_misuse(enum doubt doubt) { return doubt >= DOUBT_MISUSE_NULL; }

/* The doubt in words, or null for none. */
const char *doubt_text(enum doubt doubt);

struct frame {
  char *function;
  char *file; /* null if unknown */
  uint32_t line;
};

struct frame frame_copy(const struct frame *frame);
void frame_free(struct frame *frame);

typedef VEC(struct frame) frame_list_t; /* innermost first */

enum finding_status { FINDING_CONFIRMED, FINDING_UNCONFIRMED, FINDING_SUPPRESSED };

/* What had to change to show a fault: a test's input, the calls themselves, or whether one of
 * the library's own calls fails. */
enum finding_cause { CAUSE_INPUT, CAUSE_CALLS, CAUSE_FAILURE };

/* Under --diff: whether the base revision has the fault too, or the change has brought it in. */
enum finding_age { AGE_UNKNOWN, AGE_OLD, AGE_NEW };

struct finding {
  char id[9];
  enum finding_status status;
  enum finding_cause cause;
  enum finding_age age;
  bool is_stored; /* an earlier run found it too, and none has seen it fixed */
  char *kind;     /* "heap-buffer-overflow", "abort", "signed-integer-overflow", ... */
  char *message;  /* one line, such as the sanitizer's own */
  char *doubt;    /* why it is unconfirmed, in the words of the release that found it; or null */
  struct frame place; /* the innermost frame in the code under test; for a leak, where it is lost */
  frame_list_t stack;
  char *failure;              /* for CAUSE_FAILURE, such as "malloc fails"; otherwise null */
  frame_list_t failure_stack; /* of that call */
  size_t input;         /* an index into the inputs, unless `unchanged_test` or `calls` is set */
  char *unchanged_test; /* the test that has the fault with no input of ours; or null */
  char *calls;          /* for new calls, the lines of source that show it; otherwise null */
  char *case_path;      /* relative to the output directory */
  char *replay;         /* the shell command that replays it */
  struct bytes before, after;
  char *before_source, *after_source; /* those as "months = 0" or "{500, 300}"; null for texts */
};

/* The opposite of known. The base revision decides where it could be asked, and else the store. */
static inline bool finding_is_new(const struct finding *finding) {
  return finding->age ? finding->age == AGE_NEW : !finding->is_stored;
}

void finding_free(struct finding *finding);

/* A fault that a test caused by misusing the library, after a changed input. */
struct misuse {
  char id[9]; /* that it would have as a finding */
  char *kind, *reason;
  struct frame place;
};
