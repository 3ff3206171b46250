/* Groups the inputs into clusters. Only a cluster's representative gets fork points and is
 * explored; the other members give it their content as seeds. Both functions consume the probes. */
#pragma once

#include "engine/discover/probe.h"
#include "engine/execute/inventory.h"

/* Inputs that take the same path form a cluster. If there are still too many, inputs that the same
 * function reads are joined too, unless they reach code that no other does. The clusters are then
 * dealt out to `shards` shards, and all but those of `shard`, counted from 1, are skipped. */
struct inventory cluster_inputs(probes_t *probes, uint64_t shard, uint64_t shards);

/* Makes each input a cluster of its own. */
struct inventory cluster_each_alone(probes_t *probes);
