/* Puts the process, and all that it forks, under the kernel's restrictions. They cannot be lifted,
 * and hold for root too. The engine compiles the filters: see engine/execute/filters.c. */
#pragma once

#include "protocol/fork_server.h"

/* Tells the engine and exits, if any part that the set-up asks for fails. The handler of trap.h
 * must be installed first. */
void confine_process(const struct setup *setup);

/* Adds FILTER_IN_PLACE. */
bool confine_in_place(const struct setup *setup);
