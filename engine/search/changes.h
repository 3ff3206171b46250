/* From the lines that --diff found changed to the sites that the search should make for. */
#pragma once

#include "engine/workspace.h"
#include "report/results.h"

/* For each site of the explored flavour, whether it lies in a function under test that has a
 * changed line. The caller frees it. */
bool *changes_mark_sites(const struct workspace *workspace, const struct changes *changes,
                         uint32_t site_count);
