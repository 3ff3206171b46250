/* Keeps the probes of each invocation from one run to the next, under its fingerprint. The file is
 * only a cache: one that is damaged, or is from other settings or another symtest, counts as empty.
 */
#pragma once

#include "engine/discover/probe.h"

struct probe_cache;

/* `conditions` is a hash of the settings that a probe depends on. */
struct probe_cache *probe_cache_open(const char *path, uint64_t conditions);

/* If the invocation's probes are known, appends them and returns true. Any thread may call it. */
bool probe_cache_get(const struct probe_cache *cache, const struct invocation *invocation,
                     probes_t *probes);

/* Keeps all the probes of an invocation for the next run, unless the clock decided one of them. */
void probe_cache_put(struct probe_cache *cache, const struct invocation *invocation,
                     const probes_t *probes);

/* Writes what was put, and so forgets the rest. */
void probe_cache_close(struct probe_cache *cache);
