/* Gives each test its purpose, which no other has, and a name that says what it checks. */
#pragma once

#include "engine/export/plan.h"

/* Names are in snake case, and start with the function: "parse_address_throws_when_close_is_npos".
 */
void reasons_assign(struct export_plan *plan);

/* The name of a test's function without its scopes, as an identifier. The caller frees it. */
char *subject_words(const struct draft *draft);

/* What the test's call does: "throws", "returns_null"; or "". The caller frees it. */
char *outcome_words(const struct test *test);
