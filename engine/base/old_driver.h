/* Mends a driver that does not build with the base, as when the change adds a public function. The
 * base's driver then lacks that function, and passes over its steps. */
#pragma once

#include "engine/api/api.h"
#include "engine/base/old_files.h"
#include "engine/base/steps.h"

/* `log` has the messages of the link that failed, and gets those of the last try. */
bool old_driver_mend(struct base_place place, old_files_t *files, const struct api *api,
                     const struct linking *link, struct bytes *log);
