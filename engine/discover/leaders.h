/* Chooses the inputs that are explored themselves. The rest follow one of them, to which they lend
 * their content as a seed. */
#pragma once

#include "engine/inputs.h"
#include "engine/settings/settings.h"

/* Inputs on the same path get one leader; and if leaders are still too many, so do inputs that the
 * same function reads and that reach nothing of their own. Skips other shards' inputs. */
void leaders_choose(const inputs_t *inputs, struct shard shard);
