/* Finds the data files in a project's source tree, such as examples and fuzz corpora, which serve
 * as first values for the texts and buffers of new calls. */
#pragma once

#include "support/alloc.h"
#include "support/tuning.h"

/* Absolute paths of files that are neither sources, documents nor products of a build, and are not
 * empty. Those in directories of tests, examples and corpora come first. Directories take turns, so
 * any first few are a varied choice. The same tree gives the same order. */
strings_t sample_files_find(const char *root);
