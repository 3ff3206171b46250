/* Guesses from a source file's path whether it is test, framework, library or system code. */
#pragma once

#include "protocol/module.h"

#include <stdbool.h>

/* `relative` is the path below the project's root. */
enum role role_inside_project(const char *relative);
/* The same for a path below a directory that is known to hold tests. */
enum role role_in_test_directory(const char *relative);
/* The same for a path below the build directory. */
enum role role_in_build_directory(const char *relative, bool implements);

/* `implements` says that the translation unit compiles more than inline code from this file. */
enum role role_outside_project(const char *path, bool implements);
