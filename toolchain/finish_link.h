/* Links the variants of a link that deferred them; see deferred_link.h. */
#pragma once

/* `directory` is the link's in the store. This changes the working directory and the environment. A
 * variant that cannot be built draws a warning and leaves a log. */
void finish_link(const char *directory);
