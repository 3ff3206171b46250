/* Seed selection: which of a queue's entries to trace, mutate or run under the sanitizers next. */
#pragma once

#include "engine/corpus/corpus.h"
#include "support/rng.h"

/* Usually takes the best entry that has not been traced; now and then one that has. */
struct entry *select_to_trace(struct queue *queue, struct rng *rng);

/* Usually one that has had little mutation for its merit; now and then one of the family's. */
struct entry *select_to_mutate(const struct queue *queue, struct rng *rng);

/* Any entry of the queue, or of its family, to splice from. */
const struct entry *select_donor(const struct queue *queue, bool from_family, struct rng *rng);

/* Takes the next entry that waits for the sanitizers, promising ones first; or null. */
const struct entry *select_to_sanitize(struct queue *queue);
