/* Groups the inputs into clusters. The search works on a cluster's representative. The other
 * members give it their content as seeds, and are given its cases in engine/search/cross_check.c.
 * The functions consume the probes, and add them to an inventory that has no other inputs. */
#pragma once

#include "engine/discover/probe.h"
#include "engine/execute/inventory.h"

struct clustering;

/* The clusters are dealt out to `shards` shards, and all but those of `shard`, counted from 1, are
 * skipped. Shards agree only if each adds all its probes at once. */
struct clustering *clustering_create(struct inventory *inventory, uint64_t shard, uint64_t shards);
void clustering_destroy(struct clustering *clustering);

/* Joins no more than it must. First come the repeats of one literal; then inputs that take the same
 * directions in the library, from the same places in the test or else from any; then inputs that
 * the same function reads, unless they reach code that no other does. Inputs that were added before
 * stay as they are. */
void clustering_add(struct clustering *clustering, probes_t *probes);

/* Makes each input a cluster of its own. */
void cluster_each_alone(probes_t *probes, struct inventory *inventory);
