/* Writes the files through which a build system takes up the exported tests. */
#pragma once

#include "engine/export/directory.h"
#include "engine/export/options.h"

/* Adds the file that the template of the same name gives. Returns null, or a message. */
static inline char *adoption_add_file(struct export_directory *exports, const char *name,
                                      const json_t *view) {
  return export_directory_add_rendered(exports, NULL, name, name, view);
}

/* The view has the `units` in order, each with its `scripts`, `headers` and compiler's `options`.
 * These add to it. `advice` receives how to adopt the tests. They return null, or a message. */
char *adopt_by_cmake(const struct export_options *options, struct export_directory *exports,
                     json_t *view, struct bytes *advice);
char *adopt_by_automake(const struct export_options *options, struct export_directory *exports,
                        json_t *view, struct bytes *advice);
