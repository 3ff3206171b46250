/* Escapes the user's bytes for the languages that we write, so that they stay text. All results are
 * ASCII, and the caller's to free. */
#pragma once

#include "support/bytes.h"

/* Text for one line of a comment in C, the shell, CMake or a Makefile. */
char *escape_comment(const char *text);

/* The same for a path, from `root` on. Of one that lies elsewhere only the last part is given, as
 * the rest would hold only on this machine. */
char *escape_path(const char *root, const char *path);

/* A C identifier, which also serves as the name of a file, a test or a target. */
char *escape_identifier(const char *text);

char *escape_shell_word(const char *text);

/* Whether quotes are all that a path needs in an #include, CMake or a Makefile. */
bool escape_is_plain(const char *path);
