/* Finds a route, by following the recorded calls through the test's functions. */
#pragma once

#include "engine/export/recorded/source/steps.h"

/* Adds the steps and scopes. False if the checked call cannot be followed in the source. */
bool route_find(struct route *route);
