/* Failures: making one of the library's allocations or I/O calls fail.
 *
 * In the sanitizer and coverage variants, the library keeps a *context*: the call sites that lead
 * to the present one. Before a call that can fail, it asks the runtime which function to call, and
 * gets the real one or a stand-in. A *place* is such a call in one context. Sites are named by
 * their function, their callee and their order, so a place survives edits elsewhere. Cases store
 * places, so the way that they are hashed is released. */
#pragma once

#include <errno.h>
#include <stdint.h>

enum fallible_operation {
  OPERATION_ALLOCATE,
  OPERATION_NEW, /* it throws std::bad_alloc */
  OPERATION_OPEN,
  OPERATION_READ,
  OPERATION_WRITE,
  OPERATION_SEEK,
  OPERATION_CLOSE, /* it closes all the same */
};

enum fallible_trait {
  FALLIBLE_RESIZES = 1, /* given a size of 0 it frees, which cannot fail */
  FALLIBLE_COUNTS = 2,  /* it may do less than it is asked to, and returns how much */
};

enum fallible_number {
#define FALLIBLE(name, ...) FALLIBLE_##name,
#include "protocol/failures.def"
#undef FALLIBLE
  FALLIBLE_COUNT,
  FALLIBLE_INDIRECT = 0xff, /* a call through a pointer, which may lead to an allocator */
  /* Added for a call in an allocator that test code gives to the library. */
  FALLIBLE_IN_HOOK = 0x100,
};

struct fallible {
  const char *name;
  uint8_t operation, arguments;
  int8_t result;
  uint8_t stream, traits;
};

extern const struct fallible fallibles[FALLIBLE_COUNT];

/* Each call shifts the context by this many bits, and puts its own site there, which is not 0. So
 * a context holds the last five sites, and is 0 outside the library. */
enum { CONTEXT_SITE_BITS = 12 };

#define CONTEXT_VARIABLE "__symsan_context" /* a thread-local uint64_t */

/* Returns the function to call in place of `function`. `number` is an enum fallible_number. */
void *__symsan_fallible(void *function, uint32_t site, uint32_t number);

enum {
  FAILURES_MAX_PLACES = 1 << 12,
  FAILURES_MAX_RELEASES = 1 << 10,
  FAILURES_MAX_OPENERS = 32,
  FAILURES_STACK_BYTES = 1 << 13,
};

/* What the engine asks of a run. All zero is nothing. */
struct failure_plan {
  uint64_t place;      /* that is to fail; or 0 */
  uint32_t occurrence; /* which of the calls there, from 1 */
  uint8_t lists;       /* nothing fails; fill in the places and the guide */
  uint8_t persists;    /* all later ones of its kind fail too, until the failed call ends */
  uint8_t is_short;    /* it does half of what it is asked to */
  uint8_t delivers;    /* a short read does all the same fill its buffer: only its count is short */
  /* The *failed call* is the test's call of the library in which the failure happens. The test may
   * go on for so many calls after it. With 0, the run destroys that call's objects and ends. */
  uint32_t later_calls;
  /* With no place: do that just before this call, to see what destroying does by itself. */
  uint32_t skipped_call;
};

enum closing { NEVER_CLOSED, CLOSED_IN_SAME_CALL, CLOSED_BY_RELEASE };

/* How the test cleans up when nothing fails. A run that lists fills it in, and later runs from the
 * same fork point follow it. */
struct failure_guide {
  uint64_t layout; /* tells whether the addresses hold in this process */
  uint32_t release_count, opener_count;
  struct release {
    uint64_t function, object; /* the object is 0 if the test went on using it */
    uint32_t call;
  } releases[FAILURES_MAX_RELEASES];
  struct opener {
    uint32_t site, closing;
  } openers[FAILURES_MAX_OPENERS];
};

enum failed_call_end {
  FAILED_CALL_UNFINISHED,
  FAILED_CALL_RETURNED,
  FAILED_CALL_THREW,
  FAILED_CALL_JUMPED
};

struct failure_summary {
  uint8_t has_happened;
  uint8_t function;        /* an enum fallible_number */
  uint8_t end;             /* an enum failed_call_end */
  uint8_t initialises;     /* by its name, the failed call initialises its first argument */
  uint8_t is_destroying;   /* the run got as far as that */
  uint8_t left_open;       /* a descriptor of the failed call's: the enum closing that it lacks */
  uint32_t site;           /* of the call that failed */
  uint32_t caller;         /* the site before it in the context */
  uint32_t call;           /* the failed call's number; 0 in a program with no test code */
  uint32_t ordinal;        /* which of that call's calls of its kind failed, from 1 */
  uint32_t later_failures; /* how many more would have failed, had it persisted */
};

struct failure_place {
  uint64_t place;
  uint32_t count;
  uint32_t function;
};

struct failure_log {
  struct failure_plan plan;
  struct failure_summary summary;
  uint32_t place_count;
  struct failure_place places[FAILURES_MAX_PLACES]; /* in the order of their first calls */
  struct failure_guide guide;
  /* In the sanitizer variant, with lines as in its reports: "#N OFFSET MODULE". */
  char stack[FAILURES_STACK_BYTES];
  char opening_stack[FAILURES_STACK_BYTES]; /* of the descriptor that is left open */
};
