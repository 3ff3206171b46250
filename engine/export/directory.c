#include "engine/export/directory.h"

#include "engine/corpus/committed.h"
#include "report/formats/output_file.h"
#include "report/formats/template.h"
#include "support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Format 1 has the same shape. Its build files cannot build the units that format 2 added. */
enum { MANIFEST_FORMAT = 2 };

static json_t *hash_of(const struct bytes *content) {
  return json_sprintf("%016" PRIx64, bytes_hash(content, 0));
}

/* A manifest comes with a checkout, and must not lead us out of its directory. */
static bool names_only_own_files(json_t *files) {
  const char *name = NULL;
  json_t *hash = NULL;
  json_object_foreach (files, name, hash)
    if (*name == '/' || strstr(name, "..")) return false;
  return json_is_object(files);
}

char *export_directory_open(struct export_directory *directory, const char *path) {
  *directory = (struct export_directory){path_absolute(NULL, path), .units = json_object()};
  char *manifest = path_absolute(directory->path, MANIFEST_NAME), *error = NULL;
  struct stat status;
  directory->old = file_exists(manifest) ? json_load_file(manifest, 0, NULL)
                                         : json_pack("{s:i, s:{}, s:{}}", "format", MANIFEST_FORMAT,
                                                     "files", "units");
  json_int_t format = json_integer_value(json_object_get(directory->old, "format"));
  const char *fingerprint = json_string_value(json_object_get(directory->old, "fingerprint"));
  if (fingerprint) directory->fingerprint = xstrdup(fingerprint);
  if (stat(directory->path, &status) == 0 && !S_ISDIR(status.st_mode))
    error = xformat("%s is not a directory", directory->path);
  else if (format > MANIFEST_FORMAT)
    error = xformat("%s has format %lld, from a newer symtest. Upgrade", manifest, format);
  else if (format < 1 || !names_only_own_files(json_object_get(directory->old, "files")) ||
           !json_is_object(export_directory_old_units(directory)))
    error = xformat("%s is damaged. Restore it, or export to another directory", manifest);
  free(manifest);
  return error;
}

void export_directory_close(struct export_directory *directory) {
  VEC_EACH (file, &directory->files) {
    free(file->name);
    bytes_free(&file->content);
  }
  VEC_FREE(&directory->files);
  strings_free(&directory->left);
  json_decref(directory->old);
  json_decref(directory->units);
  free(directory->fingerprint);
  free(directory->path);
}

json_t *export_directory_old_units(const struct export_directory *directory) {
  return json_object_get(directory->old, "units");
}

static json_t *old_hash(const struct export_directory *directory, const char *name) {
  return json_object_get(json_object_get(directory->old, "files"), name);
}

/* Null if there is no such file. */
static json_t *present_hash(const struct export_directory *directory, const char *name) {
  char *path = path_absolute(directory->path, name);
  struct bytes content = {0};
  json_t *hash = file_read(path, &content) ? hash_of(&content)
                 : errno == ENOENT         ? NULL
                                           : json_string("unreadable");
  bytes_free(&content);
  free(path);
  return hash;
}

bool export_directory_is_users(const struct export_directory *directory, const char *name) {
  json_t *hash = present_hash(directory, name);
  bool differs = hash && !json_equal(hash, old_hash(directory, name));
  json_decref(hash);
  return differs;
}

const char *export_directory_edited_file(const struct export_directory *directory,
                                         const json_t *unit) {
  size_t i = 0;
  json_t *name = NULL;
  json_array_foreach (json_object_get(unit, "files"), i, name) {
    if (json_is_string(name) && export_directory_is_users(directory, json_string_value(name)))
      return json_string_value(name);
  }
  return NULL;
}

json_t *export_directory_add_unit(struct export_directory *directory, const char *name) {
  json_t *unit = json_pack("{s:s, s:[], s:[]}", "name", name, "files", "tests");
  json_object_set_new(directory->units, name, unit);
  return unit;
}

void export_directory_keep_unit(struct export_directory *directory, json_t *unit) {
  json_object_set(directory->units, json_string_value(json_object_get(unit, "name")), unit);
}

void export_directory_add_file(struct export_directory *directory, json_t *unit, const char *name,
                               const struct bytes *content) {
  if (unit) json_array_append_new(json_object_get(unit, "files"), json_string(name));
  VEC_EACH (file, &directory->files)
    if (strcmp(file->name, name) == 0) return;
  VEC_PUSH(&directory->files,
           (struct export_file){xstrdup(name), bytes_copy(content->data, content->size)});
}

char *export_directory_add_rendered(struct export_directory *directory, json_t *unit,
                                    const char *name, const char *template, const json_t *view) {
  struct bytes text = {0};
  char *path = xformat("export/%s.in", template);
  char *error = template_render(path, MARKUP_CODE, view, &text);
  export_directory_add_file(directory, unit, name, &text);
  bytes_free(&text);
  free(path);
  return error;
}

static char *write_file(struct export_directory *directory, const char *name,
                        const struct bytes *content) {
  char *path = path_absolute(directory->path, name), *parent = path_parent(path);
  const char *suffix = strrchr(name, '.');
  bool written = directory_make(parent) && file_write(path, content->data, content->size) &&
                 (!suffix || strcmp(suffix, ".sh") != 0 || chmod(path, 0755) == 0);
  char *error = written ? NULL : output_failure(path);
  directory->changed++;
  free(parent);
  free(path);
  return error;
}

static char *save_file(struct export_directory *directory, const struct export_file *file,
                       json_t *hashes) {
  json_t *hash = hash_of(&file->content), *present = present_hash(directory, file->name);
  char *error = NULL;
  if (!json_equal(hash, present) && export_directory_is_users(directory, file->name)) {
    strings_add(&directory->left, file->name);
    json_object_set(hashes, file->name, old_hash(directory, file->name));
  } else {
    if (!json_equal(hash, present)) error = write_file(directory, file->name, &file->content);
    json_object_set(hashes, file->name, hash);
  }
  json_decref(present);
  json_decref(hash);
  return error;
}

static void carry_over_files(const struct export_directory *directory, json_t *hashes) {
  const char *unit_name = NULL;
  json_t *unit = NULL, *name = NULL;
  size_t i = 0;
  json_object_foreach (directory->units, unit_name, unit) {
    json_array_foreach (json_object_get(unit, "files"), i, name) {
      json_object_set(hashes, json_string_value(name),
                      old_hash(directory, json_string_value(name)));
    }
  }
}

/* A build file that the user has taken over may name any of ours, so then they all stay. */
static void remove_unneeded(struct export_directory *directory, json_t *hashes) {
  const char *name = NULL;
  json_t *hash = NULL;
  json_object_foreach (json_object_get(directory->old, "files"), name, hash) {
    if (json_object_get(hashes, name) || export_directory_is_users(directory, name)) continue;
    char *path = path_absolute(directory->path, name);
    if (directory->left.count)
      json_object_set(hashes, name, hash);
    else
      directory->changed += unlink(path) == 0;
    free(path);
  }
}

static char *save_manifest(struct export_directory *directory, json_t *hashes) {
  json_t *manifest = json_pack("{s:i, s:O, s:O, s:s*}", "format", MANIFEST_FORMAT, "files", hashes,
                               "units", directory->units, "fingerprint", directory->fingerprint);
  struct bytes text = {0};
  output_append_json(&text, manifest, JSON_INDENT(1) | JSON_SORT_KEYS);
  json_t *hash = hash_of(&text), *present = present_hash(directory, MANIFEST_NAME);
  char *error = json_equal(hash, present) ? NULL : write_file(directory, MANIFEST_NAME, &text);
  json_decref(present);
  json_decref(hash);
  bytes_free(&text);
  return error;
}

char *export_directory_save(struct export_directory *directory) {
  json_t *hashes = json_object();
  char *error = NULL;
  carry_over_files(directory, hashes);
  VEC_EACH (file, &directory->files)
    if (!error) error = save_file(directory, file, hashes);
  if (!error) remove_unneeded(directory, hashes);
  if (!error) error = save_manifest(directory, hashes);
  json_decref(hashes);
  return error;
}
