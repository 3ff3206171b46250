/* Files and paths. A function that returns false leaves the cause in errno; strings that are
 * returned are the caller's to free. */
#pragma once

#include "support/bytes.h"

/* Appends the file's content. */
bool file_read(const char *path, struct bytes *content);
/* Replaces the file in one step, so that a reader or a crash sees the old content or the new. */
bool file_write(const char *path, const void *data, size_t size);
/* Whether the file can be read, and has just this content. */
bool file_holds(const char *path, const struct bytes *content);
/* As file_write, but a file that has the content already is left alone, and keeps its time. */
bool file_update(const char *path, const struct bytes *content);
bool file_exists(const char *path);

/* Makes the directory and its missing parents. */
bool directory_make(const char *path);
/* Adds the names in a directory, sorted, without . and .. */
bool directory_list(const char *path, strings_t *names);
/* Removes a file, or a directory and all below it. Follows no link. Absence is success. */
bool tree_remove(const char *path);

/* `path` made absolute against `base` (the working directory if null), with . and .. folded away by
 * their spelling alone. */
char *path_absolute(const char *base, const char *path);
char *path_parent(const char *path);
const char *path_name(const char *path);
/* The part of `path` below `directory`, "" for the directory itself, or null if it lies outside. */
const char *path_below(const char *directory, const char *path);
/* `relative` below the prefix of the running program, which lies in PREFIX/bin. */
char *path_installed(const char *relative);
/* Where PATH has this program, or null. */
char *path_search(const char *program);
/* The relative path from a directory to another path. Both are absolute. */
char *path_between(const char *from, const char *to);
/* A path as reports show it: relative to `root` if it lies below that. It points into `path`. */
const char *path_shown(const char *root, const char *path);
