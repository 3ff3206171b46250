/* Which findings the terminal, the Markdown and the page show. Unconfirmed findings of new calls
 * can be many, and would bury the rest, so only the few most telling are among them. */
#pragma once

#include "model/results.h"

typedef VEC(const struct finding *) shown_findings_t;

enum finding_group { GROUP_NEW, GROUP_KNOWN, GROUP_SUPPRESSED, GROUP_COUNT };

extern const char *const finding_group_names[];

enum finding_group finding_group_of(const struct finding *finding);

/* By group, and then in the results' order, but those few in theirs. The caller frees the list. */
shown_findings_t shown_findings(const struct results *results);

/* "1 new, 3 known, 0 fixed", or null if there is nothing to count. */
char *describe_finding_groups(const struct results *results);

/* "3 more unconfirmed findings of new calls are in summary.json", or null if all are shown. */
char *describe_findings_left_out(const struct results *results);
