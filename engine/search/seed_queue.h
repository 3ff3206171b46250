/* Candidates that come from outside the search wait here for a TASK_SEED: stored cases, test
 * sequences, the contents of a cluster's other members, and files from fuzzers, which get our
 * entries in return. */
#pragma once

#include "engine/execute/inventory.h"
#include "engine/search/task.h"

struct seed_queue;

struct seed_queue *seed_queue_create(const struct search_options *options, struct corpus *corpus,
                                     const struct inventory *inventory,
                                     const target_candidates_t *stored);

/* Adds the seeds of the queues that the corpus has gained since, from that index on. */
void seed_queue_add_queues(struct seed_queue *seeds, size_t first);

/* Adds the contents of the inventory's items from that index on, for clusters that have a queue. */
void seed_queue_add_members(struct seed_queue *seeds, size_t first_item);

/* The bytes must last as long as the queue. */
void seed_queue_add(struct seed_queue *seeds, const struct target *target,
                    const struct bytes *bytes);

/* Adds a warning for each fuzzer's directory that could not be written. */
void seed_queue_destroy(struct seed_queue *seeds, strings_t *warnings);

/* Hands new entries to the fuzzers, and from time to time looks for theirs. */
void seed_queue_sync(struct seed_queue *seeds);

/* Gives the task the next seeds of one target, and returns its queue; or null if none is waiting.
 */
struct queue *seed_queue_plan(struct seed_queue *seeds, struct task *task);
