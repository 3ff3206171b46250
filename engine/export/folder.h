/* The directory that tests are exported to. Its manifest has the hash of each file as we wrote it,
 * and a file that differs from that is the user's: it is never replaced or removed.
 *
 * Tests come in units, each a script with its source or data. A unit is a JSON object, which both
 * the manifest and the templates of the build files take:
 *
 *   name    of its script, and of its program if it has one
 *   files   their paths
 *   tests   each with its `test` name, `case` and `script`; `fails` if it is expected to
 *
 * A unit is replaced whole or not at all, so that its files and its registration always agree. */
#pragma once

#include "support/bytes.h"

#include <jansson.h>

struct folder_file {
  char *name;
  struct bytes content;
};

struct folder {
  char *path;
  json_t *old;   /* the manifest that was there */
  json_t *units; /* of the new one, by name */
  VEC(struct folder_file) files;
  strings_t left; /* files that are the user's */
  size_t changed; /* files written or removed */
};

/* Returns null, or why the directory cannot be used. */
char *folder_open(struct folder *folder, const char *path);
void folder_close(struct folder *folder);

/* The units that were there, by name. */
json_t *folder_old_units(const struct folder *folder);

/* The first of an old unit's files that the user has edited, or null. */
const char *folder_edited_file(const struct folder *folder, const json_t *unit);

/* Starts a unit. An old one that is added keeps its files as they are. */
json_t *folder_add_unit(struct folder *folder, const char *name);
void folder_keep_unit(struct folder *folder, json_t *unit);

/* Adds a file, to a unit unless that is null. Nothing is written yet. */
void folder_add_file(struct folder *folder, json_t *unit, const char *name,
                     const struct bytes *content);
/* The same for a file from templates/export. Returns null, or a message. */
char *folder_add_rendered(struct folder *folder, json_t *unit, const char *name,
                          const char *template, const json_t *view);

/* Writes what has changed, and removes our files that are no longer needed. */
char *folder_save(struct folder *folder);
