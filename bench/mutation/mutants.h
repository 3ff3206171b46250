/* Finds the mutants of a source file: the small changes, each to one line of a function, that a
 * test suite ought to notice. It reads the text alone, so some of them will not compile. */
#pragma once

#include "engine/export/conditions/lexemes.h"

enum mutant_form {
  FORM_VALUE,        /* `whole` is an expression, which has `text` in place of `changed` */
  FORM_NEGATION,     /* `whole` is a condition, which gets a `!` */
  FORM_DROPPED_CALL, /* `whole` is a statement, which is not run */
};

struct mutant {
  enum mutant_form form;
  struct snippet whole, changed;
  char *text;
};

typedef VEC(struct mutant) mutants_t;

/* In the order of the source. Assertions and the definitions of macros have none. */
mutants_t mutants_find(const struct lexemes *source);
void mutants_free(mutants_t *mutants);
