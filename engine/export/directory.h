/* The directory that tests are exported to. Its manifest has the hash of each file as we wrote it,
 * and a file that differs from that is the user's: it is never replaced or removed.
 *
 * Tests come in units, each a script with its source or data. A unit is a JSON object, which both
 * the manifest and the templates of the build files take:
 *
 *   name         of its script, and of its program if it has one
 *   files        their paths
 *   tests        each with its `test` name, `case` and `script`; `fails` if it is expected to
 *   target       the original: the project's target that it runs, or is built like
 *   makefile     the directory in which that is built, and `program` what it makes there
 *
 * One that has a `source` to build may also have:
 *
 *   cxx          it is C++; `links_cxx` if only its link is
 *   injects      it includes generated_failures.h
 *   warns        it is built with warnings. Format 1 lacks this, and includes generated_test.h
 *   follows      the original's source that it stands in for, and that source's `directory`
 *   left_out     the original's sources that it is not linked with; `objects` are the others
 *   additions    code that the original lacks: each a built `file` with its CMake target `maker`,
 *                or the source that it is `from`, or both
 *   includes     further directories. These and `from` have a `path`, and say if it is `built`
 *   definitions  further macros; `externals` are further libraries of the system's
 *
 * Paths are from the top of the sources or of the build.
 *
 * A unit is replaced whole or not at all, so that its files and its registration always agree. */
#pragma once

#include "support/bytes.h"

#include <jansson.h>

struct export_file {
  char *name;
  struct bytes content;
};

struct export_directory {
  char *path;
  json_t *old;   /* the manifest that was there */
  json_t *units; /* of the new one, by name */
  VEC(struct export_file) files;
  strings_t left;    /* files that are the user's */
  char *fingerprint; /* see fingerprint.h; or null */
  size_t changed;    /* files written or removed */
};

/* Returns null, or why the directory cannot be used. */
char *export_directory_open(struct export_directory *directory, const char *path);
void export_directory_close(struct export_directory *directory);

/* The units that were there, by name. */
json_t *export_directory_old_units(const struct export_directory *directory);

/* Whether the user has edited a file, or put one of that name there. */
bool export_directory_is_users(const struct export_directory *directory, const char *name);

/* The first of an old unit's files that the user has edited, or null. */
const char *export_directory_edited_file(const struct export_directory *directory,
                                         const json_t *unit);

/* Starts a unit. An old one that is added keeps its files as they are. */
json_t *export_directory_add_unit(struct export_directory *directory, const char *name);
void export_directory_keep_unit(struct export_directory *directory, json_t *unit);

/* Adds a file, to a unit unless that is null. Nothing is written yet. */
void export_directory_add_file(struct export_directory *directory, json_t *unit, const char *name,
                               const struct bytes *content);
/* The same for a file from templates/export. Returns null, or a message. */
char *export_directory_add_rendered(struct export_directory *directory, json_t *unit,
                                    const char *name, const char *template, const json_t *view);

/* Writes what has changed, and removes our files that are no longer needed. */
char *export_directory_save(struct export_directory *directory);
