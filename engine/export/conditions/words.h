/* Says a condition in a few words that can be part of a name: `p->count >= 10` is
 * "count_is_at_least_10". Each function gives null for what it cannot say in so few. The caller
 * frees the words. */
#pragma once

#include "engine/export/conditions/lexemes.h"
#include "protocol/module.h"

char *words_of_condition(struct snippet condition, bool value);
char *words_of_boundary(struct snippet left, struct snippet right, enum boundary_side side);

/* For a switch on `value`. An empty label is its default. */
char *words_of_case(struct snippet value, struct snippet label);

/* Takes off the parentheses and each `!` that are around all of a condition, and gives the value
 * that the rest then has. */
bool words_simplify(struct snippet *condition, bool value);
