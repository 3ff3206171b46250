/* Candidates that come from outside the search, and wait for a TASK_SEED: stored cases, the
 * contents of followers, and the files of --corpus, which gets our entries in return. */
#pragma once

#include "engine/search/corpus.h"

typedef VEC(struct seed) seeds_t;

struct intake;

struct intake *intake_create(const struct settings *settings, struct corpus *corpus,
                             const inputs_t *inputs, const seeds_t *stored);
void intake_destroy(struct intake *intake, strings_t *warnings);

/* Hands new entries to the fuzzers, and from time to time looks for theirs. */
void intake_exchange(struct intake *intake);

/* Gives the task the next seeds of one stock, and returns that; or null if none is waiting. */
struct stock *intake_plan(struct intake *intake, struct task *task);
