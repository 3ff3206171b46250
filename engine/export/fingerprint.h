/* Each export searches a little further than the last, since it starts from that one's cases. So
 * that a second changes nothing, the manifest has a hash of all that the tests were chosen from:
 * the cases, and the library's sources. While that is the same, no test is added. */
#pragma once

#include "engine/export/plan.h"
#include "engine/export/request.h"

/* Whether the directory's tests were chosen from just what the request has. */
bool fingerprint_matches(const struct export_request *request);

/* Gives the directory the hash that it will match once the plan's chosen cases are its own. */
void fingerprint_update(const struct export_request *request, const struct export_plan *plan);
