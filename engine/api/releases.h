/* Ends a sequence as a tidy program would. */
#pragma once

#include "engine/api/sequence.h"

/* Appends a release of each object, the newest first. The interpreter passes over those of objects
 * that have ended, or that another one holds. */
void sequence_add_releases(const struct api *api, struct bytes *bytes);
