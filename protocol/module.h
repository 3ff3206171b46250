/* What the pass leaves in each object file: its sites, and a counter for each branch direction.
 * The runtime hands the table to the engine, which gives every module a range of site numbers that
 * is the same in all processes of one run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MODULE_ABI 5

/* Each program is built three times; see docs/builds.md. */
enum variant { VARIANT_INSTRUMENTED, VARIANT_SANITIZER, VARIANT_COVERAGE, VARIANT_COUNT };

/* The variant's name in paths, section names and SYMSAN_TWIN. These are released, and stay. */
static inline const char *variant_key(enum variant variant) {
  return (const char *const[]){"explored", "checked", "counted"}[variant];
}

/* The variant's name in messages. */
static inline const char *variant_name(enum variant variant) {
  return (const char *const[]){"instrumented", "sanitizer", "coverage"}[variant];
}

/* This is set for programs that are run, but never explored. They then compile far more quickly:
 * with no traced clones, no types in the debug information, and no unused code (pass/prune.h). */
#define UNTRACED_VARIABLE "SYMSAN_UNTRACED"

/* This is set where only the passes, and no debugger, need debug information. */
#define NO_DEBUGGER_VARIABLE "SYMSAN_NO_DEBUGGER"

enum role {
  ROLE_LIBRARY,   /* the code under test */
  ROLE_TEST,      /* the project's test code */
  ROLE_FRAMEWORK, /* a test framework: test code that holds no inputs */
  ROLE_SYSTEM,    /* standard and third-party headers: they work for whoever called them */
};

enum site_kind {
  SITE_ENTRY,     /* a function's entry. Every function has one, in every variant */
  SITE_DIRECTION, /* one way out of a br, switch or indirectbr */
  SITE_OTHER,     /* any other place that a trace can name */
  SITE_WORD,      /* in the instrumented variant: a short string literal, which is its `function` */
  SITE_BOUNDARY, /* in the coverage variant: one side of the boundary of a `<`, `<=`, `>` or `>=` */
  SITE_MUTANT,   /* in the coverage variant: a small fault that a run can switch on */
};

/* What a mutant does. A boundary of a comparison is one too: switched on, it turns the result round
 * for just those operands, so that `<` is `<=`. */
enum mutant_kind {
  MUTANT_BRANCH,          /* a br that would take the direction that is its guard takes the other */
  MUTANT_TRUE_COMPARISON, /* one that is used as a value gives false when it holds */
  MUTANT_FALSE_COMPARISON, /* the reverse */
  MUTANT_CONSTANT,         /* its lowest bit is flipped */
  MUTANT_SIGN,             /* `+` is `-`, or `-` is `+` */
  MUTANT_CALL,             /* one whose result is not used is left out */
  MUTANT_RESULT,           /* a `return` gives 0 */
};

static inline bool site_has_switch(unsigned kind) { return kind >= SITE_BOUNDARY; }

enum site_test {
  TEST_OTHER,
  TEST_LESS,
  TEST_AT_MOST,
  TEST_MORE,
  TEST_AT_LEAST,
  TEST_EQUAL,
  TEST_UNEQUAL,
  TEST_CASE,
  TEST_DEFAULT,
};

static inline bool test_is_ordering(unsigned test) {
  return test >= TEST_LESS && test <= TEST_AT_LEAST;
}

/* A comparison's left operand equals its right one, or is one less, or one more. */
enum boundary_side { SIDE_EQUAL, SIDE_BELOW, SIDE_ABOVE };

/* A place in a site's file. Columns count bytes from 1, and 0 means unknown. All that a macro
 * expands to, its arguments too, is at the macro's name. */
struct site_point {
  int16_t lines; /* after the site's */
  uint16_t column;
};

/* Which decision of its line a direction or boundary is. Only the coverage variant has this. */
struct site_detail {
  uint16_t column;
  struct site_point tested; /* the last operation in the condition of a br */
  struct site_point next;   /* the first code that a direction leads to, at another place */
  uint8_t test : 7;         /* enum site_test: the comparison itself, or what the br tests */
  uint8_t next_is_jump : 1; /* a jump that is not in the source has the place of earlier code */
  /* Of a br, 0 if its condition holds, and else 1. Of a switch, the number of cases that lead this
   * way. Of a boundary, its enum boundary_side. Of a mutant, its enum mutant_kind. */
  uint8_t way;
};

struct site {
  uint32_t file;     /* offset in the module's names of an absolute path, without . or .. */
  uint32_t function; /* offset of the linkage name of the function that the source line is in */
  uint32_t line;
  union {
    uint16_t behind; /* how many other directions can be reached only through this one */
    /* Of a mutant, the direction that leads straight to it, counted from its function's entry; or
     * 0. */
    uint16_t guard;
  };
  uint8_t kind;
  uint8_t role; /* of the source line; for inlined system code, of what it was inlined into */
  struct site_detail detail;
};

/* The first site of a module that the engine does not know; adding an index leaves it unknown. */
#define SITE_UNKNOWN UINT32_C(0x80000000)

struct module {
  uint32_t abi;
  uint32_t variant;
  uint64_t id;         /* a hash of the variant, sites and names */
  uint32_t first_site; /* starts as SITE_UNKNOWN; the runtime sets it */
  uint32_t site_count;
  /* Sites [0, counter_count) count how often they are passed: the entries and directions of library
   * and system code. The sanitizer variant has no counters. The array is 32-byte aligned and padded
   * to a multiple of 8 counters. */
  uint32_t counter_count;
  uint32_t names_size;
  uint32_t *counters;
  const struct site *sites;
  const char *names;            /* strings, each with its terminator */
  void (*dump_coverage)(void);  /* __gcov_dump in the coverage variant, otherwise null */
  void (*reset_coverage)(void); /* __gcov_reset, likewise */
  /* The last sites are boundaries and mutants, and have switches. They add nothing to a run's cost,
   * and are never new coverage. Each array has a spare byte before its first. */
  uint8_t *met;      /* 1 where the site has been met, so that its switch would have mattered */
  uint8_t *switches; /* 1 for the one that is on, if any is */
  uint32_t switch_count;
  struct module *next; /* the runtime's */
};

/* Called by a constructor of each module, before the program's own. */
void __symsan_register(struct module *module);
