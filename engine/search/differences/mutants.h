/* Changes a program that reaches changed code, for the two revisions to run. Besides the usual
 * mutations, it puts in the numbers and texts of the changed lines, and their neighbours. */
#pragma once

#include "engine/base/literals.h"
#include "engine/search/sequences/observers.h"

struct mutant_maker {
  const struct input *input;
  const struct changed_literals *literals;
  struct rng *rng;
  const struct token *tokens;
  const struct bytes *const *donors;
  size_t token_count, donor_count;
  /* For a driver's input. */
  const struct observers *observers;
  struct sequence_mutator sequences;
};

/* False if the child does not fit the input. */
bool mutant_make(const struct mutant_maker *maker, const struct bytes *parent, struct bytes *child);

/* The program, and in a sequence calls of observers after it. */
void mutant_observe(const struct mutant_maker *maker, const struct bytes *program,
                    struct bytes *observed);

/* The literals as words for the mutator. */
tokens_t tokens_of_literals(const struct changed_literals *literals);
