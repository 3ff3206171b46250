/* What the reports ask of git. It only reads. A project need not be in git at all, and one that
 * lies untracked inside some other repository is not. */
#pragma once

#include "model/results.h"

/* Runs git in `root` with these arguments, which end in null, and appends what it prints, less the
 * last newline. Returns null, or the first line of its complaint. */
char *git_run(const char *root, struct bytes *output, ...) __attribute__((sentinel));

/* Fills in the commit that is checked out. False if there is none. */
bool git_revision(const char *root, struct revision *revision);
/* Where `root` lies in its repository: "" or a path that ends in a slash. */
char *git_prefix(const char *root);

bool git_is_shallow(const char *root);
