/* `symtest merge`: unites the output directories of several runs, such as the shards of a CI job.
 */
#pragma once

#include "model/results.h"

/* Takes the place of a run and of report_coverage. Fills in empty results with the union
 * of the runs in `directories` (ending in null) and in `out` itself, sets their exit status, unites
 * the histories and writes coverage/. Sources are taken from `root` if it has them, or else from
 * where a run had them. Nothing is written if a directory cannot be read or does not fit. */
char *report_merge(struct results *results, char *const *directories, const char *root,
                   const char *out);
