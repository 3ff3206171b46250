#include "toolchain/snapshots.h"

#include "support/files.h"
#include "support/hash.h"

#include <errno.h>
#include <inttypes.h>

#define STORE_KIND "sources"

static char *snapshot_path(const char *store, const char *path) {
  return xformat("%s/" STORE_KIND "/%016" PRIx64, store, hash_text(path, 0));
}

static const char *path_in(const char *entry) { return entry + strcspn(entry, " ") + 1; }

static void take(const char *store, const char *name, strings_t *entries) {
  char *path = path_absolute(NULL, name);
  struct bytes content = {0};
  if (file_read(path, &content)) {
    strings_addf(entries, "%016" PRIx64 " %s", bytes_hash(&content, 0), path);
    char *copy = store ? snapshot_path(store, path) : NULL;
    if (copy && !file_update(copy, &content)) die("cannot write %s: %s", copy, strerror(errno));
    free(copy);
  }
  bytes_free(&content);
  free(path);
}

strings_t snapshots_take(const char *store, const char *source, const strings_t *headers) {
  char *directory = store ? path_absolute(store, STORE_KIND) : NULL;
  if (directory) directory_make(directory);
  free(directory);
  strings_t entries = {0};
  take(store, source, &entries);
  VEC_EACH (header, headers)
    take(store, *header, &entries);
  return entries;
}

static bool holds(const char *path, const char *entry) {
  struct bytes content = {0};
  bool does = file_read(path, &content) && bytes_hash(&content, 0) == strtoull(entry, NULL, 16);
  bytes_free(&content);
  return does;
}

char *snapshots_check(const struct deferred_note *note) {
  VEC_EACH (entry, &note->files) {
    char *copy = snapshot_path(note->store, path_in(*entry));
    bool is_there = holds(path_in(*entry), *entry) || holds(copy, *entry);
    free(copy);
    if (!is_there) return xformat("%s has changed since it was compiled", path_in(*entry));
  }
  return NULL;
}

static void append_quoted(struct bytes *yaml, const char *before, const char *text) {
  bytes_printf(yaml, "%s'", before);
  for (; *text; text++)
    bytes_printf(yaml, *text == '\'' ? "'%c" : "%c", *text);
  bytes_printf(yaml, "'");
}

void snapshots_apply(const struct deferred_note *note, const char *overlay,
                     struct compiler_call *call) {
  struct bytes yaml = {0};
  VEC_EACH (entry, &note->files) {
    const char *path = path_in(*entry);
    if (holds(path, *entry)) continue;
    char *copy = snapshot_path(note->store, path);
    if (!yaml.size) bytes_printf(&yaml, "version: 0\nuse-external-names: false\nroots:\n");
    append_quoted(&yaml, "- type: file\n  name: ", path);
    append_quoted(&yaml, "\n  external-contents: ", copy);
    bytes_printf(&yaml, "\n");
    if (entry == note->files.items && !file_exists(path)) call->stand_in = xstrdup(copy);
    free(copy);
  }
  if (yaml.size) {
    write_or_die(overlay, span_of(&yaml));
    call->overlay = xstrdup(overlay);
  }
  bytes_free(&yaml);
}
