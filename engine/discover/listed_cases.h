/* The test cases of frameworks that print only failures and a total: Catch2 and doctest. Their
 * programs are started once more, with the same arguments, to list the names. */
#pragma once

#include "engine/discover/test_output.h"
#include "model/invocation.h"

/* Adds the cases of a test that made these invocations. False if they are not as many as the
 * framework's total says, or not as many failed. */
bool listed_cases_read(const struct test_result *test, const struct output_lines *lines,
                       const invocations_t *invocations, test_results_t *cases);
