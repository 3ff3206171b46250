/* CPU affinity: keeps a fork server and its runners on the core of the engine's thread that waits
 * for them; see batch.core. A test that asks for its affinity gets its own. */
#pragma once

#include <stdint.h>

/* In a new fork server: notes the cores that the test may use. */
void affinity_remember(void);

/* Moves to this core, and stays there. */
void affinity_follow(int32_t core);

/* Gives the test its cores back. The process has no reason to leave the one that it is on. */
void affinity_restore(void);
