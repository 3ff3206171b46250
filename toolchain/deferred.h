/* Which calls leave their variants for later, and how such a call is taken up again; see
 * protocol/deferred.h. deferred_object.h has the rest for compilations, deferred_link.h for links.
 */
#pragma once

#include "protocol/deferred.h"
#include "support/build_notes.h"
#include "toolchain/clang.h"

/* A link defers in a build that we set up, where symtest knows the one store to look in. */
bool deferred_suits_link(const struct compiler_call *call);
/* So does a compilation, and also under a compiler cache, which can keep only one file of a call.
 * It must have one source, and read nothing that a snapshot would miss. */
bool deferred_suits_compilation(const struct compiler_call *call);

/* With all filled in but `files`. */
struct deferred_note deferred_note_of(const struct compiler_call *call, uint64_t digest);

/* Of the wrapper, the pass and clang. */
uint64_t deferred_hash_tools(const struct compiler_call *call);

/* Of the keys of symtest.ini that the pass reads. The caller frees it. */
char *deferred_roles(const char *root);

/* Gives this process the directory and the environment that the call had, and makes the call
 * again from its words. Returns false, with nothing to free, if the directory is gone. */
bool deferred_resume(const struct deferred_note *note, const char *directory, const char *language,
                     char *const *words, struct compiler_call *call);

/* Says that the store has work for symsan-variants. */
void deferred_mark(const char *store);

/* Waits for the lock DIRECTORY/NAME.lock, and returns the descriptor that holds it. */
int deferred_lock(const char *directory, const char *name);
