/* What an exported sequence checks of its objects, as further steps, so that a run of the driver
 * shows what its test would see. */
#pragma once

#include "engine/api/sequence.h"

/* Appends calls of the printers and accessors of the last step's objects, and then the releases. */
void sequence_add_checks(const struct api *api, struct bytes *bytes);
