/* What the unchanged run did at each call site, as struct call_results holds it, and whether a
 * result of a changed run is of the same kind. */
#pragma once

#include "protocol/boundary.h"
#include "protocol/calls.h"

#include <stdbool.h>

/* In the unchanged run, adds these bits to those under `key`, which is not 0. In any other, says
 * whether the unchanged run had them. */
bool expectations_have(struct call_log *log, uint32_t key, uint32_t bits);

/* An enum result_kind. `target` is the callee's address if the call is indirect. */
uint32_t result_kind_of(const struct call_site *site, const void *target, uint64_t result);

/* As expectations_have, but allows for results that vary without anything having failed. */
bool result_is_expected(struct call_log *log, const struct call_site *site, const void *target,
                        uint32_t kind, uint64_t result);
