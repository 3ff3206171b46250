/* Keeps track of test processes, so that none outlives the engine. Each of them, and each fork
 * point, leads a session of its own, which tells them and their forks from the tools that we run
 * and wait for. */
#pragma once

/* Turns address randomisation off, where that is allowed, for what this thread and those that it
 * starts go on to run. Runs then repeat more exactly, and ASan always finds room. */
void children_fix_addresses(void);

/* From now on, orphans of the processes that we start become our children. Also raises the limit on
 * descriptors, as each fork point takes one. */
void children_adopt(void);

/* Collects the test processes that have ended. */
void children_reap(void);

/* Kills and collects them all. */
void children_end_all(void);
