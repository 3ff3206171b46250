#include "engine/export/folder.h"

#include "engine/export/committed.h"
#include "report/formats/output_file.h"
#include "report/formats/template.h"
#include "support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MANIFEST_FORMAT = 1 };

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

char *folder_open(struct folder *folder, const char *path) {
  *folder = (struct folder){path_absolute(NULL, path), .units = json_object()};
  char *manifest = path_absolute(folder->path, MANIFEST_NAME), *error = NULL;
  struct stat status;
  folder->old = file_exists(manifest)
                    ? json_load_file(manifest, 0, NULL)
                    : json_pack("{s:i, s:{}, s:{}}", "format", MANIFEST_FORMAT, "files", "units");
  json_int_t format = json_integer_value(json_object_get(folder->old, "format"));
  if (stat(folder->path, &status) == 0 && !S_ISDIR(status.st_mode))
    error = xformat("%s is not a directory", folder->path);
  else if (format > MANIFEST_FORMAT)
    error = xformat("%s has format %lld, from a newer symtest. Upgrade", manifest, format);
  else if (format < 1 || !names_only_own_files(json_object_get(folder->old, "files")) ||
           !json_is_object(folder_old_units(folder)))
    error = xformat("%s is damaged. Restore it, or export to another directory", manifest);
  free(manifest);
  return error;
}

void folder_close(struct folder *folder) {
  VEC_EACH (file, &folder->files) {
    free(file->name);
    bytes_free(&file->content);
  }
  VEC_FREE(&folder->files);
  strings_free(&folder->left);
  json_decref(folder->old);
  json_decref(folder->units);
  free(folder->path);
}

json_t *folder_old_units(const struct folder *folder) {
  return json_object_get(folder->old, "units");
}

static json_t *old_hash(const struct folder *folder, const char *name) {
  return json_object_get(json_object_get(folder->old, "files"), name);
}

/* Null if there is no such file. */
static json_t *present_hash(const struct folder *folder, const char *name) {
  char *path = path_absolute(folder->path, name);
  struct bytes content = {0};
  json_t *hash = file_read(path, &content) ? hash_of(&content)
                 : errno == ENOENT         ? NULL
                                           : json_string("unreadable");
  bytes_free(&content);
  free(path);
  return hash;
}

static bool is_users(const struct folder *folder, const char *name) {
  json_t *hash = present_hash(folder, name);
  bool differs = hash && !json_equal(hash, old_hash(folder, name));
  json_decref(hash);
  return differs;
}

const char *folder_edited_file(const struct folder *folder, const json_t *unit) {
  size_t i = 0;
  json_t *name = NULL;
  json_array_foreach (json_object_get(unit, "files"), i, name) {
    if (json_is_string(name) && is_users(folder, json_string_value(name)))
      return json_string_value(name);
  }
  return NULL;
}

json_t *folder_add_unit(struct folder *folder, const char *name) {
  json_t *unit = json_pack("{s:s, s:[], s:[]}", "name", name, "files", "tests");
  json_object_set_new(folder->units, name, unit);
  return unit;
}

void folder_keep_unit(struct folder *folder, json_t *unit) {
  json_object_set(folder->units, json_string_value(json_object_get(unit, "name")), unit);
}

void folder_add_file(struct folder *folder, json_t *unit, const char *name,
                     const struct bytes *content) {
  if (unit) json_array_append_new(json_object_get(unit, "files"), json_string(name));
  VEC_EACH (file, &folder->files)
    if (strcmp(file->name, name) == 0) return;
  VEC_PUSH(&folder->files,
           (struct folder_file){xstrdup(name), bytes_copy(content->data, content->size)});
}

char *folder_add_rendered(struct folder *folder, json_t *unit, const char *name,
                          const char *template, const json_t *view) {
  struct bytes text = {0};
  char *path = xformat("export/%s.in", template);
  char *error = template_render(path, MARKUP_CODE, view, &text);
  folder_add_file(folder, unit, name, &text);
  bytes_free(&text);
  free(path);
  return error;
}

static char *write_file(struct folder *folder, const char *name, const struct bytes *content) {
  char *path = path_absolute(folder->path, name), *parent = path_parent(path);
  const char *suffix = strrchr(name, '.');
  bool written = directory_make(parent) && file_write(path, content->data, content->size) &&
                 (!suffix || strcmp(suffix, ".sh") != 0 || chmod(path, 0755) == 0);
  char *error = written ? NULL : output_failure(path);
  folder->changed++;
  free(parent);
  free(path);
  return error;
}

static char *save_file(struct folder *folder, const struct folder_file *file, json_t *hashes) {
  json_t *hash = hash_of(&file->content), *present = present_hash(folder, file->name);
  char *error = NULL;
  if (!json_equal(hash, present) && is_users(folder, file->name)) {
    strings_add(&folder->left, file->name);
    json_object_set(hashes, file->name, old_hash(folder, file->name));
  } else {
    if (!json_equal(hash, present)) error = write_file(folder, file->name, &file->content);
    json_object_set(hashes, file->name, hash);
  }
  json_decref(present);
  json_decref(hash);
  return error;
}

static void carry_over_files(const struct folder *folder, json_t *hashes) {
  const char *unit_name = NULL;
  json_t *unit = NULL, *name = NULL;
  size_t i = 0;
  json_object_foreach (folder->units, unit_name, unit) {
    json_array_foreach (json_object_get(unit, "files"), i, name) {
      json_object_set(hashes, json_string_value(name), old_hash(folder, json_string_value(name)));
    }
  }
}

/* A build file that the user has taken over may name any of ours, so then they all stay. */
static void remove_unneeded(struct folder *folder, json_t *hashes) {
  const char *name = NULL;
  json_t *hash = NULL;
  json_object_foreach (json_object_get(folder->old, "files"), name, hash) {
    if (json_object_get(hashes, name) || is_users(folder, name)) continue;
    char *path = path_absolute(folder->path, name);
    if (folder->left.count)
      json_object_set(hashes, name, hash);
    else
      folder->changed += unlink(path) == 0;
    free(path);
  }
}

static char *save_manifest(struct folder *folder, json_t *hashes) {
  json_t *manifest = json_pack("{s:i, s:O, s:O}", "format", MANIFEST_FORMAT, "files", hashes,
                               "units", folder->units);
  struct bytes text = {0};
  output_append_json(&text, manifest, JSON_INDENT(1) | JSON_SORT_KEYS);
  json_t *hash = hash_of(&text), *present = present_hash(folder, MANIFEST_NAME);
  char *error = json_equal(hash, present) ? NULL : write_file(folder, MANIFEST_NAME, &text);
  json_decref(present);
  json_decref(hash);
  bytes_free(&text);
  return error;
}

char *folder_save(struct folder *folder) {
  json_t *hashes = json_object();
  char *error = NULL;
  carry_over_files(folder, hashes);
  VEC_EACH (file, &folder->files)
    if (!error) error = save_file(folder, file, hashes);
  if (!error) remove_unneeded(folder, hashes);
  if (!error) error = save_manifest(folder, hashes);
  json_decref(hashes);
  return error;
}
