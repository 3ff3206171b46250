/* The search explores the targets within a budget, by concolic execution and by mutation, which
 * share one corpus. */
#pragma once

#include "engine/search/request.h"

struct search_result search_run(const struct search_request *request);

/* Frees the finds, the suspects and the targets' statistics. The rest is the caller's to take. */
void search_result_free(struct search_result *result);
