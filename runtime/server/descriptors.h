/* The descriptors that a test had open when it reached the input. Forks would share their positions
 * and their files' content, so each run gets its own. Pipes and sockets become /dev/null. */
#pragma once

/* Cuts the descriptors off from every other process, and notes their state. */
void descriptors_freeze(void);

/* Returns them to that state. */
void descriptors_renew(void);
