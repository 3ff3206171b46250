/* Runs candidates through fork servers, within the limits of a sandbox. Each thread has one
 * executor. What it returns has been copied out of shared memory and checked. */
#pragma once

#include "engine/execute/candidates.h"
#include "engine/execute/fork_servers.h"
#include "engine/execute/run.h"
#include "engine/execute/run_options.h"

struct executor;

struct executor *executor_create(const struct sandbox *sandbox);
void executor_destroy(struct executor *executor);

struct fork_servers *executor_servers(struct executor *executor);

struct run executor_run(struct executor *executor, const struct target *target, enum mode mode,
                        const struct bytes *candidate, struct run_options options);

/* Runs the unchanged input, and makes that the target's baseline in this mode. */
struct run executor_calibrate(struct executor *executor, struct target *target, enum mode mode,
                              struct run_options options);

/* A hash of a run's calls, their small arguments and results, and its end. It needs `keep_calls`.
 */
uint64_t executor_hash_behaviour(const struct run *run);

/* How many of its runs have searched for leaks, which takes far longer than the run. */
uint64_t executor_leak_searches(const struct executor *executor);

/* The cost at which a changed run of this target counts as too slow. */
uint64_t executor_cost_limit(const struct target *target, enum mode mode);
/* The same for a search's candidate in the coverage variant. */
uint64_t executor_unoptimised_cost_limit(const struct target *target);

/* Sets the coverage map against which later batches tell whether a run is novel. */
void executor_set_seen(struct executor *executor, const uint8_t *seen, size_t count);

/* Runs the candidates as one batch, with tight limits, and fills in their results. Once their cost
 * passes the budget, the rest are dropped from the count. Returns how many needed a fork. */
uint32_t executor_run_all(struct executor *executor, const struct target *target, enum mode mode,
                          struct candidates *candidates, bool in_place, uint64_t budget);
