/* Copies of the project's files as they were when last compiled, in STORE/sources. A variant that
 * is built later must come from the same text as the project's own output, though a file has been
 * edited or removed in between. The system's headers are trusted to stay. */
#pragma once

#include "toolchain/deferred.h"

/* Returns "HASH PATH" for the source and then for each header. Copies them too, unless `store` is
 * null. */
strings_t snapshots_take(const char *store, const char *source, const strings_t *headers);

/* Null if all that the note lists can still be had; or else a message, which the caller frees. */
char *snapshots_check(const struct deferred_note *note);

/* If any file has changed, writes an overlay for clang at that path, and tells the call of it. */
void snapshots_apply(const struct deferred_note *note, const char *overlay,
                     struct compiler_call *call);
