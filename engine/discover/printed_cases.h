/* The test cases of frameworks that print each one's verdict: GoogleTest, cmocka, Unity, Check when
 * it is verbose, and all that speak TAP. */
#pragma once

#include "engine/discover/test_output.h"

/* Adds the cases in a test's output, each with its own part of that. A case that began and did not
 * end gets the test's status. False if a framework's own total says that some are missing. */
bool printed_cases_read(const struct test_result *test, const struct output_lines *lines,
                        test_results_t *cases);
