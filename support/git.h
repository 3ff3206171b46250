/* Runs git, only ever to read. */
#pragma once

#include "support/bytes.h"

/* Runs git in `root` with these arguments, which end in null, and appends what it prints, without
 * the last newline. Returns null, or the first line of its error message. */
char *git_run(const char *root, struct bytes *output, ...) __attribute__((sentinel));

/* False for a null root, and for a directory that lies untracked inside some repository. */
bool git_is_tracked(const char *root);
bool git_is_shallow(const char *root);
/* Where `root` lies in its repository: "" or a path that ends in a slash. */
char *git_prefix(const char *root);
