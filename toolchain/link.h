/* Links a program or shared library, in each variant. */
#pragma once

#include "toolchain/link_input.h"

/* Whether the call compiles a source for us, or names a file that we compiled. */
bool link_is_ours(const struct compiler_call *call);

/* Returns the exit status of the project's own link. A variant that cannot be built draws a warning
 * and leaves a log, but does not fail the build. */
int link_all(const struct compiler_call *call, const char *output);

/* The rest is for finish_link.h. */

/* An entry for each argument, which is null if that has no variants. */
struct link_input **link_open_inputs(const struct compiler_call *call);
void link_close_inputs(const struct compiler_call *call, struct link_input **inputs);

/* Links the variants of the call that left this note in `directory`. */
void link_noted_variants(const struct compiler_call *call, const struct link_note *linked,
                         const char *directory, struct link_input **inputs);
/* Leaves a log with the cause in place of each. */
void link_give_up(const struct link_note *linked, const char *cause);
