/* Finds the numbers that go with a literal. In parse("hello", 5), the 5 is its length and changes
 * with it. A number that only might be a length keeps the literal's storage from shrinking below
 * that size, as the library may trust it. */
#pragma once

#include "pass/boundary/flow_state.h"

/* Collects unit->loose_numbers. Call it once, before any literal is analysed. */
void lengths_scan_unit(struct unit *unit);

/* These look for the literal's length, and return whether they found it: among the other arguments
 * of a call, and among the stores near one that puts its address in a struct. */
bool lengths_in_call(struct flow_state *state, struct sink sink);
bool lengths_beside_store(struct flow_state *state, struct sink sink);

/* Whether this is the strlen in f(text, strlen(text)). If so, it is listed for replacement. */
bool lengths_replace_strlen(struct flow_state *state, struct sink sink);

/* Limits shrinking if a number elsewhere in the same functions may be the literal's length. */
void lengths_elsewhere(struct flow_state *state);
