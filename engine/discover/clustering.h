/* Groups the inputs into clusters. The search works on a cluster's representative. The other
 * members give it their content as seeds, and are given its cases in engine/search/cross_check.c.
 * Both functions consume the probes, and add them to an inventory that has no inputs yet. */
#pragma once

#include "engine/discover/probe.h"
#include "engine/execute/inventory.h"

/* Joins no more than it must. First come the repeats of one literal; then inputs that take the same
 * directions in the library, from the same places in the test or else from any; then inputs that
 * the same function reads, unless they reach code that no other does. The clusters are then dealt
 * out to `shards` shards, and all but those of `shard`, counted from 1, are skipped. */
void cluster_inputs(probes_t *probes, uint64_t shard, uint64_t shards, struct inventory *inventory);

/* Makes each input a cluster of its own. */
void cluster_each_alone(probes_t *probes, struct inventory *inventory);
