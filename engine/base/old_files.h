/* The library's files as they were at the base revision, and the overlays through which clang reads
 * them in place of today's. Test code stays today's. */
#pragma once

#include "engine/base/literals.h"
#include "engine/driver/built.h"

struct old_file {
  char *path;      /* today's, without symbolic links; a file that has gone keeps its own */
  strings_t names; /* git's, and those that compilations know it by */
  bool is_read;
  struct bytes content;
  bool keeps_lines; /* it is ours, and its line numbers must not be shifted */
};

typedef VEC(struct old_file) old_files_t;

/* Those that differ from today's. A new source is empty there. Returns null or git's message. */
char *old_files_read(const struct built *built, const char *commit, old_files_t *files,
                     struct changed_literals *literals);

/* Whether the compilation reads any of them. Notes the names that it uses. */
bool old_files_are_read(old_files_t *files, const struct compilation_note *note);

/* Writes the files and the overlays below the directory. */
void old_files_write(const old_files_t *files, const char *directory);

void old_files_free(old_files_t *files);
