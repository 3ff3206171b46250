/* Watches the relations and the throw sites of protocol/properties.h. A relation counts only if it
 * always held in the unchanged run, and only until the test has gone wrong. */
#pragma once

#include "protocol/boundary.h"

#include <stdbool.h>

void properties_begin_run(void);

/* A call into the library has ended, with a kind of result that the test expects or not. Returns
 * whether the test has still not gone wrong. The result of a call that decides a relation may
 * change, and then the test goes wrong once the relation is decided. */
bool properties_end_call(const struct call_site *site, const void *target, uint32_t kind,
                         uint64_t result, bool is_expected);

/* For run_result.breach. It also tells of an exception that ended the run uncaught. */
uint32_t properties_breach(void);
