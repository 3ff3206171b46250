/* Lists the files of a source or build tree, in the same order on every machine. */
#pragma once

#include "support/alloc.h"

/* The absolute paths of what lies below `directory`, nearest first and up to a limit. Hidden
 * directories are listed but not entered. Neither are links, other checkouts, other build trees,
 * symtest's own output, or directories whose names match one of `skipped`, a list as in
 * roles/names.h. */
strings_t walk_tree(const char *directory, const char *skipped);
