/* Two bodies a function. */
#pragma once

#include "pass/trace/sites.h"

/* Gives each function a traced body, which it runs instead of its own in a traced process. */
void clones_add(struct sites *sites, const functions_t *functions);
