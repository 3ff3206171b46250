/* The output directory, locked against other runs, and the scratch directory inside it. */
#pragma once

#include "engine/cli/reaper.h"

struct output_directory {
  char *path, *scratch; /* absolute */
  int lock;
  struct reaper reaper;
};

/* Exits with a message if the directory cannot be made, or is in use. Call it before any thread is
 * started. */
struct output_directory output_directory_open(const char *path);

/* Removes the scratch directory. */
void output_directory_close(struct output_directory *output);
