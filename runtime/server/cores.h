/* Keeps a server and its runners on the core of the engine's thread that waits for them; see
 * batch.core. A test that could tell the difference never sees it. */
#pragma once

#include <stdint.h>

/* In a new server: notes the cores that the test may use. */
void cores_remember(void);

/* Moves to this core, and stays there. */
void cores_follow(int32_t core);

/* Gives the test its cores back. The process has no reason to leave the one that it is on. */
void cores_restore(void);
