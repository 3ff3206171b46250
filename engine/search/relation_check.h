/* The search keeps a candidate only where it first adds coverage, which is seldom in the test that
 * asserts a relation. So afterwards each input that leads to a relation is given what the others
 * have: the search's finds and the unchanged inputs, those of its own family first. */
#pragma once

#include "engine/search/search.h"

/* Adds the breaches to the search's faults. The deadline is a value of clock_seconds, or INFINITY.
 */
void relation_check(const struct search_request *request, double deadline,
                    struct search_result *search);
