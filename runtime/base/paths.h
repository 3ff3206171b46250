/* Paths, without allocation, so that a signal handler can use them. */
#pragma once

#include <linux/limits.h>
#include <stdbool.h>

/* `path` made absolute against a directory descriptor, with . and .. folded away by their spelling.
 * False if it is too long, or the descriptor is bad. */
bool paths_absolute(int directory, const char *path, char absolute[static PATH_MAX]);

/* What follows `directory` in `path`: "" or "/...". Null if it lies outside. */
const char *paths_below(const char *directory, const char *path);

/* Whether a file here belongs to the machine, and so is no input of a test. */
bool paths_is_system(const char *absolute);
