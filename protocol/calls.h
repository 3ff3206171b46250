/* The record of calls from test code into the library, and the rules that end a run. Both lie in
 * memory shared with the engine. Calls are numbered from 1, from the start of the run; what the
 * library calls back, and what such a callback calls, is part of the call that led to it. */
#pragma once

#include "protocol/properties.h"

#include <stdint.h>

enum {
  CALLS_MAX_SITES = 1 << 12, /* a power of two */
  CALLS_MAX_EVENTS = 1 << 14,
  CALLS_MAX_ARGUMENTS = 8,
  CALLS_MAX_HOLDERS = 16,
};

/* A pointer is zero or positive. So is an unsigned number, but for the last few, such as
 * (size_t)-1. */
enum result_kind {
  RESULT_ZERO = 1,
  RESULT_POSITIVE = 2,
  RESULT_NEGATIVE = 4,
  RESULT_NONE = 8,     /* it returned no scalar */
  RESULT_UNWOUND = 16, /* it threw, or left by longjmp */
  /* Only among a site's known kinds: an integer as far from zero as a hash, of either sign. */
  RESULT_LARGE = 32
};

/* Above a site's kinds of result lies a bit for each argument that has been a null pointer there. A
 * null where the unchanged run had none means that the previous call failed without saying so. */
enum { RESULT_NULL_ARGUMENT_SHIFT = 8 };

/* The kinds of result that each call site gave in the unchanged run. A test has *gone wrong* when a
 * call gives another kind, such as null for an object: what the test does next may be misuse of the
 * library. This is a hash table with linear probing, where site 0 marks a free slot. */
struct call_results {
  struct {
    uint32_t site;
    uint32_t kinds;
  } slots[CALLS_MAX_SITES];
};

enum call_mode {
  CALLS_LEARN, /* the input is unchanged: fill in `results` */
  CALLS_STOP,  /* end the run as soon as the test has gone wrong */
  CALLS_WATCH, /* note when the test goes wrong, and carry on */
};

/* A run always ends with its test case, if it starts at a literal. Zero turns a limit off. */
struct call_rules {
  uint32_t mode;
  uint32_t keep_events; /* otherwise only the summary is written */
  uint32_t max_calls;   /* end the run before a call with a higher number */
  uint32_t quiet_calls; /* end a traced run after this many calls in which the trace did not grow */
  uint32_t only_once;   /* end the run before a second call of this callee, once `reader` is past */
  uint32_t reader;      /* the call that first read the input in the unchanged run */
  uint32_t last_moment; /* end the run at this point: call n starts at 2n - 1, and returns at 2n */
};

struct call_event {
  uint32_t site;   /* a hash, never 0, that is the same in every variant */
  uint32_t callee; /* a hash of its name; for an indirect call, the site */
  uint32_t result_kind;
  uint32_t argument_count;
  uint64_t arguments[CALLS_MAX_ARGUMENTS];
  uint64_t result;
};

struct call_summary {
  uint32_t count;          /* calls begun */
  uint32_t went_wrong;     /* the first call whose kind of result was new for its site, or 0 */
  uint32_t in_call;        /* the last call has not returned */
  uint32_t constant_index; /* the last call has a constant integer argument that may be an index */
  uint32_t passes_null;    /* it has a null pointer where the unchanged run had none */
  /* The input was the text of a variadic call that also passed objects. A changed text may take or
   * leave them, so a leak would prove nothing. */
  uint32_t hands_over;
  uint32_t is_format; /* the input was the text of any variadic call */
  uint32_t relation;  /* in the unchanged run, the id of the first that could be confirmed; or 0 */
  uint32_t breach; /* the id of the first relation that broke, or of a throw that escaped; or 0 */
  /* Sanitizer variant: the addresses of the input, and of copies that the test made, when a call
   * began. They tell an overflow of the input from an overflow of another object of the test. */
  uint32_t holder_count;
  uint64_t holders[CALLS_MAX_HOLDERS];
};

struct call_log {
  struct call_rules rules;
  struct call_summary summary;
  struct call_results results;
  struct property_log properties;
  struct call_event events[CALLS_MAX_EVENTS]; /* call n is events[n - 1] */
};
