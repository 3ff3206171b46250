/* Gives each test a name that says what it checks: its function, what that gives, and when. */
#pragma once

#include "engine/export/plan.h"

/* After reasons_assign. Names are in snake case: "parse_address_throws_when_close_is_npos". */
void test_names_assign(struct export_plan *plan);

/* The name of a test's function without its scopes, as an identifier. The caller frees it. */
char *subject_words(const struct draft *draft);

/* What the test's call does: "throws", "returns_null"; or "". The caller frees it. */
char *outcome_words(const struct test *test);
