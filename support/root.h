/* Finds a project's source directory from the working directory, in the same way for the compiler
 * wrapper and for the engine. */
#pragma once

/* The store is the directory in which the compiler wrapper keeps the variants that it builds.
 * symsan.cmake and symsan-configure make one at the top of the build directory, and write the path
 * of the source directory in its file STORE_ROOT_FILE. */
#define STORE_NAME ".symsan"
#define STORE_ROOT_FILE "root"
/* symsan.cmake adds this file if the build directory held sources before anything was built. */
#define STORE_AMONG_SOURCES_FILE "among-sources"

/* The root that such a store at or above the working directory names, or null. If `store` is not
 * null, it receives the store's path. */
char *root_configured(char **store);

/* For other builds: SYMSAN_ROOT, or else the nearest directory with symtest.ini or .git at or above
 * the working directory, or else `source`; failing all that, the working directory. */
char *root_guess(const char *source);

/* The nearest directory at or above `start` that holds `name`, or null. */
char *root_search_upward(const char *start, const char *name);
