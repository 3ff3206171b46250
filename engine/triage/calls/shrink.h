/* Makes a trial's sequence as short and as plain as it can be while it shows the same fault. */
#pragma once

#include "engine/triage/calls/trial.h"

/* Drops steps, gives values in place of nulls and ends of enums, and brings numbers near zero. A
 * verdict needs all of that. Texts and arrays are cut down only until the deadline, which is a
 * value of clock_seconds or INFINITY. */
void shrink_sequence(struct trial *trial, double deadline);
