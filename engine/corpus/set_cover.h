/* The greedy set cover: few sets of sites that together have all that any of them adds. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "support/bytes.h"

#include <stdint.h>

typedef VEC(size_t) set_cover_t;

/* Returns the index of the set that adds most to `covered`, which has a flag for each site up to
 * its size; then of the one that adds most to that; and so on while any adds. Of equals, the
 * earlier wins. The caller frees the list. */
set_cover_t set_cover(const site_list_t *sets, size_t count, const struct bytes *covered);
