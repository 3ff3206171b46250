/* The stages of `symtest export`, which take cases to tests in this order. */
#pragma once

#include "engine/export/folder.h"
#include "engine/store/store.h"
#include "engine/workspace.h"

struct draft {
  struct stored_case *stored;
  bool committed; /* the directory has it already */
  bool chosen;    /* the directory is to have it */
  bool fails;     /* it shows an open finding */
  bool leaks;     /* that finding is a leak, which no rehearsal looks for */
  bool has_script, has_calls;
  bool is_thin; /* its script asserts only an exit status, so its calls are wanted too */
  char *name;
  char *purpose;        /* a sentence, for the test's comment */
  char *refusal;        /* why it has no test */
  char *script_refusal; /* why its calls are to be written out, though it is from no literal */
  VEC(uint32_t) sites;  /* that the project's own tests do not reach */
  uint32_t calls;       /* how many it takes to reach them */
};

struct export {
  const struct workspace *workspace;
  VEC(struct draft) drafts; /* in the order of their ids */
  struct folder folder;
};

static inline bool draft_has_test(const struct draft *draft) {
  return draft->has_script || draft->has_calls;
}

void draft_refuse(struct draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);

/* Notes that a unit has a test of it. */
void draft_find_in(struct draft *draft, const json_t *unit);

/* Adds its test to a unit. */
void draft_register(struct draft *draft, json_t *unit, const char *script);

/* choose.c: runs the cases, and chooses the findings, those committed, and the fewest others that
 * reach all that the suite does not. `covered` has a byte for each site that the suite reaches. */
void export_choose(struct export *export, const struct bytes *covered);

/* scripts.c: makes tests of the cases from files, standard input and arguments, where the program
 * can be given them. */
char *export_scripts(struct export *export);

/* programs.c: makes tests of the others, and of the thin ones, by writing out their calls. */
char *export_programs(struct export *export);

/* adoption.c: adds the files that all tests share, and those for the project's build system.
 * `advice` receives how to adopt them. */
char *export_adoption(struct export *export, struct bytes *advice);
