/* A parser may look up a word of its input by a hash, or compare lengths first, and then the solver
 * sees no keyword. So each of the library's own words is tried in each kind of place for a word. */
#pragma once

#include "engine/search/shape/reads.h"
#include "engine/search/task.h"

/* The SITE_WORDs, or if there are too many, first those of the files that the target passes. */
tokens_t words_of_library(const struct sites *sites, const struct target *target);

/* For the words of the input that are read in a way which the search has not met before. */
void words_try(struct task *task, const struct bytes *input, const input_reads_t *reads);

/* An entry that has just reached a comparison with a word has some text where the word belongs, but
 * mostly of another length, which the solver cannot change. Puts such words in the place of each
 * short piece near the entry's change, unless that would take a large part of --runs. */
void words_try_near(struct task *task, const struct entry *entry);

/* A library may look a keyword up in a table, and ask much later which one it was. Puts each of the
 * library's words in the place of each other of its length, if the input is short and new. */
void words_try_swaps(struct task *task, const struct bytes *input);
