/* Keeps the probes of each invocation from one run to the next, under its fingerprint. The file is
 * only a cache: one that is damaged, or is from other settings or another symtest, counts as empty.
 */
#pragma once

#include "engine/discover/probe.h"

struct probe_cache;

/* `conditions` is a hash of this program, and of the settings that a probe depends on. */
struct probe_cache *probe_cache_open(const char *path, uint64_t conditions);

/* Appends those of the invocation's probes that are known, and returns whether it has no others. */
bool probe_cache_get(const struct probe_cache *cache, const struct invocation *invocation,
                     probes_t *probes);

/* Keeps a probe for the next run, unless the clock decided it. */
void probe_cache_put(struct probe_cache *cache, struct probe *probe);

/* Says that all of the invocation's probes have been put. */
void probe_cache_note_end(struct probe_cache *cache, const struct invocation *invocation);

/* Writes what was put, and so forgets the rest. */
void probe_cache_close(struct probe_cache *cache);
