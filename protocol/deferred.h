/* The compiler wrapper may *defer* variants: it notes how to build them, and leaves that to
 * symsan-variants. A store with such work to do holds a symbolic link to that program, so whoever
 * needs a variant first runs
 *
 *   STORE/pending [--quiet] [--jobs N] STORE
 *
 * which removes the link when it is done. */
#pragma once

#define DEFERRED_MARK "pending"
#define DEFERRED_PROGRAM "symsan-variants"

/* If this is "now", the wrapper defers nothing. */
#define DEFERRED_VARIABLE "SYMSAN_VARIANTS"
#define DEFERRED_NEVER "now"
