/* Runs git, only ever to read. */
#pragma once

#include "support/bytes.h"

/* Runs git in `root` with these arguments, which end in null, and appends what it prints, without
 * the last newline. Returns null, or the first line of its error message; for a checkout that
 * another user owns, the cause and the remedy. */
char *git_run(const char *root, struct bytes *output, ...) __attribute__((sentinel));
/* The first arguments of a diff, with every option that a user's configuration could change. By
 * itself, git diff would write the index. */
#define GIT_DIFF                                                                                   \
  "-c", "diff.autoRefreshIndex=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv",     \
      "--find-renames", "--no-relative", "--ignore-submodules"

/* Why git cannot read the checkout that `root` lies in. Null if it can, or if there is none. */
char *git_check(const char *root);

/* False for a null root, and for a directory that lies untracked inside some repository. */
bool git_is_tracked(const char *root);
bool git_is_shallow(const char *root);
/* Where `root` lies in its repository: "" or a path that ends in a slash. */
char *git_prefix(const char *root);
/* A path, absolute or relative to `root`, as the repository names it. Null if it lies outside. */
char *git_path(const char *root, const char *path);
