/* Runs a draft's probe against the mutants that its test is meant to kill. */
#pragma once

#include "engine/export/probe/settler.h"

/* Adds those of the `wanted` mutants that fail a check of the lines that are on, or crash them. */
void kills_measure(struct settler *settler, const goals_t *wanted, goals_t *killed);

/* Turns on, from the accessors that `can_be_on`, one for each mutant that is missed without it. */
void kills_add_checks(struct settler *settler, const uint8_t *can_be_on);
