/* Writes coverage/ in the output directory, with Cobertura XML and HTML pages, by running gcovr.
 * Functions return null or a message. */
#pragma once

#include "model/results.h"

/* Replaces coverage/ in `out`. Lines and branches that gcovr leaves out, such as those marked
 * GCOVR_EXCL_LINE, are removed from the results too, so that all reports agree. */
char *gcovr_write(struct results *results, const char *out);

/* Removes coverage/ from `out`, if gcovr wrote it: a directory of the user's stays. */
char *gcovr_remove(const char *out);

/* Appends gcovr's version to `found`. Fails if it cannot be run or is too old. */
char *gcovr_check(struct bytes *found);
