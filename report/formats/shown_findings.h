/* Which findings the terminal, the Markdown and the page show. Unconfirmed findings of new calls
 * can be many, and would bury the rest, so only the few most telling are among them. */
#pragma once

#include "model/results.h"

typedef VEC(const struct finding *) shown_findings_t;

/* In the results' order, but those few in theirs. The caller frees the list. */
shown_findings_t shown_findings(const struct results *results);

/* "3 more unconfirmed findings of new calls are in summary.json", or null if all are shown. */
char *describe_findings_left_out(const struct results *results);
