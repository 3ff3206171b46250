/* Follows #include lines. The notes list all that a compilation included, but not from where. */
#pragma once

#include "engine/driver/built.h"

/* The files that `file` includes itself, in order, of those that the compilation included. */
strings_t direct_includes(const struct compilation *compilation, const char *file);

/* The directories that the compilation's options name for headers, as absolute paths. `options` is
 * a list as in roles/names.h, such as "-I -isystem". */
strings_t include_directories(const struct compilation *compilation, const char *options);
