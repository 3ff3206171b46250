/* Gives each test a name that says what it checks: its function, what that gives, and when. The
 * words are a caller's where they can be, since the library's own variables mean little outside. */
#pragma once

#include "engine/export/plan.h"

/* After reasons_assign. Names are in snake case: "parse_address_throws_when_text_is_empty". */
void test_names_assign(struct export_plan *plan);

/* These give texts that the caller frees. */

/* The name of a test's function as an identifier, with no scope but perhaps its class. */
char *subject_words(const struct draft *draft, bool with_class);

/* For tests that are the rows of a table, whose first column has this name. */
char *table_name(const case_list_t *rows, const char *column);

/* The part of a format that its reason lies in, such as "number" for one in parse_number; or null.
 */
const char *test_topic(const struct exported_case *exported);
