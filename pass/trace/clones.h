/* Gives each function two bodies: its own, and a traced clone that computes labels too. */
#pragma once

#include "pass/coverage/sites.h"

/* In a traced process, each of these functions will run its traced body instead of its own. */
void clones_add(struct sites *sites, const functions_t *functions);
