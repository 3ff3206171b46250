/* The descriptors that a test had open at its offer. Forks share their positions and their files'
 * content, so each run gets its own. Pipes and sockets give way to /dev/null. */
#pragma once

/* Cuts the descriptors off from every other process, and notes their state. */
void descriptors_freeze(void);

/* Returns them to that state. */
void descriptors_renew(void);
