#include "toolchain/base.h"

#include "support/files.h"
#include "support/hash.h"
#include "toolchain/clang.h"

#include <inttypes.h>

static char *id_of(struct span object) {
  return xformat("%016" PRIx64, hash_bytes(object.data, object.size, 0));
}

static char *id_path(const char *directory, enum variant variant) {
  return xformat("%s/%s.id", directory, variant_key(variant));
}

static char *object_path(const struct project *project, const char *id) {
  return xformat("%s/objects/%s", project->base, id);
}

void base_note_object(const char *directory, enum variant variant, struct span object) {
  char *id = id_of(object), *path = id_path(directory, variant);
  write_or_die(path, (struct span){(const uint8_t *)id, strlen(id)});
  free(path);
  free(id);
}

char *base_object_for_note(const struct project *project, const char *directory,
                           enum variant variant) {
  struct bytes id = {0};
  char *path = id_path(directory, variant);
  char *object = file_read(path, &id) ? object_path(project, bytes_text(&id)) : NULL;
  free(path);
  bytes_free(&id);
  return object;
}

char *base_object(const struct project *project, struct span object) {
  if (!project->base) return NULL;
  char *id = id_of(object), *path = object_path(project, id);
  free(id);
  if (file_exists(path)) return path;
  free(path);
  return NULL;
}

/* One that failed to link has a log in its place, and makes those that need it fail too. */
char *base_library(const struct project *project, const char *path) {
  if (!project->base) return NULL;
  char *library = xformat(BASE_PROGRAM_FORMAT, project->base, path);
  char *log = xformat("%s" VARIANT_LOG_SUFFIX, library);
  bool is_there = file_exists(library) || file_exists(log);
  free(log);
  if (is_there) return library;
  free(library);
  return NULL;
}
