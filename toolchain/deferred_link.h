/* A link whose variants were deferred. Its directory in the store holds, beside the link note:
 *
 *   deferred  a deferred note, until the variants have been linked
 *   HASH.o    a hard link to each object, since make may delete that as an intermediate file
 */
#pragma once

#include "toolchain/deferred.h"
#include "toolchain/link_input.h"

#define DEFERRED_LINK_NOTE "deferred"
/* A variable with the directories of the links that wait, so that libraries may need each other. */
#define DEFERRED_LINK_WAITING "SYMSAN_LINKING"
/* Has symsan-variants call finish_link on the next argument. */
#define DEFERRED_LINK_OPTION "--link"

/* `inputs` has an entry for each argument, which is null if that has no variants. */
void deferred_link_note(const struct compiler_call *call, const char *directory,
                        struct link_input *const *inputs);
bool deferred_link_is_pending(const char *directory);

/* What the note's digest must be, if the inputs are the same as then. */
uint64_t deferred_link_digest(const struct compiler_call *call, struct link_input *const *inputs);
/* Replaces each object that is gone by the one that was kept. */
void deferred_link_use_kept(const char *directory, arguments_t *arguments);

/* Has another process finish the link. Its messages go to `messages`, unless that is null. False if
 * that process failed. */
bool deferred_link_run(const char *directory, struct bytes *messages);

/* Builds what is still deferred of the inputs' own variants, before a link that needs them. */
void deferred_link_prepare(const struct compiler_call *call, struct link_input *const *inputs);
