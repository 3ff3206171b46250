/* The files that a run in place writes. To make and remove them in the overlay would cost far more
 * than the run, so they are files in memory. That serves a test that creates, rereads and unlinks
 * files in real directories. If it does anything else to one, the run is left to a fork, and the
 * fork server's later runs use the overlay. Every function here is safe in a signal handler. */
#pragma once

#include "runtime/server/overlay.h"

/* In a fork server. */
void memory_files_prepare(void);

/* In a runner, before its snapshot. Without this call, no file is ever in memory. */
void memory_files_enable(void);

/* Makes an empty file of this outside name, and returns the path to open; or null if the overlay
 * must hold it. */
const char *memory_files_create(const char *name);

enum memory_file_state { MEMORY_FILE_NONE, MEMORY_FILE_PRESENT, MEMORY_FILE_UNLINKED };

/* Sets `path` to the path to open, if the file is present. */
enum memory_file_state memory_files_find(const char *name, const char **path);

/* Descriptors that are open on it stay valid. */
void memory_files_unlink(const char *name);

/* A run has used such a file in a way that needs the overlay, so later runs make none. */
void memory_files_give_up(void);
