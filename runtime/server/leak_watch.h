/* The runtime's half of protocol/leak_watch.h. It needs ASan. */
#pragma once

#include "protocol/leak_watch.h"

/* At the start of a run. `watch` is in shared memory, where the leak checker does not look. */
void leak_watch_begin(struct leak_watch *watch);
