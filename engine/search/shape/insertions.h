/* An answer overwrites bytes, and in a text that often spoils what they were part of. `Pi` is a
 * pointer to an int where `P` in the place of `i` is nothing. So each short answer is also inserted
 * before the bytes that it would replace. */
#pragma once

#include "engine/search/answers.h"
#include "engine/search/queries.h"

/* False if the answer is long, changes only what follows the text, lies outside the text of a
 * binary input, or leaves no room. */
bool insertion_make(const struct traced_candidate *traced, const struct answer *answer,
                    bool is_binary, struct bytes *child);

/* `answers` are to the plan's queries. It does nothing for an input that cannot grow. */
void insertions_try(struct task *task, const struct traced_candidate *traced,
                    const struct query_plan *plan, const struct answer *answers);
