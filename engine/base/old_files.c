#include "engine/base/old_files.h"

#include "protocol/base.h"
#include "support/files.h"
#include "support/git.h"
#include "support/text.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The base's sanitizer variant has other line numbers than its coverage variant. So whatever comes
 * from __LINE__ differs between the two, and counts as noise. */
#define SHIFT_OF_LINES "#line 7001\n"

struct reading {
  const struct built *built;
  const char *commit;
  char *top; /* of the repository */
  old_files_t *files;
  struct changed_literals *literals;
};

static char *without_links(const char *path) {
  char *real = realpath(path, NULL);
  return real ? real : xstrdup(path);
}

static bool is_file(const char *name, const char *path) {
  if (strcmp(path_name(name), path_name(path)) != 0) return false;
  char *real = without_links(name);
  bool is_same = strcmp(real, path) == 0;
  free(real);
  return is_same;
}

static bool is_compiled(const struct built *built, const char *path) {
  VEC_EACH (compilation, &built->compilations)
    if (is_file(compilation->note.source, path)) return true;
  return false;
}

/* git_run takes off the last newline, and the work tree may have carriage returns that git's copy
 * lacks. Neither is a change. */
static bool is_same_text(const char *old, const char *today) {
  for (; *old || *today; old += *old != 0, today += *today != 0) {
    old += *old == '\r';
    today += *today == '\r';
    if (*old != *today && (*old || strcmp(today, "\n") != 0)) return false;
  }
  return true;
}

/* Both names are as the repository has them. `old_name` is null for a new file. */
static char *add_file(const struct reading *reading, const char *old_name, const char *name) {
  char *path = path_absolute(reading->top, name), *error = NULL;
  struct old_file file = {.path = without_links(path)};
  struct bytes today = {0};
  bool exists = file_read(path, &today);
  enum role role = built_role(reading->built, path, "", "");
  bool counts = role != ROLE_TEST && role != ROLE_FRAMEWORK &&
                (old_name || is_compiled(reading->built, file.path));
  if (counts && old_name) {
    char *object = xformat("%s:%s", reading->commit, old_name);
    error = git_run(reading->built->root, &file.content, "cat-file", "blob", object, NULL);
    free(object);
  }
  if (counts && !error &&
      !(exists && is_same_text(bytes_text(&file.content), bytes_text(&today)))) {
    if (old_name && exists)
      changed_literals_add(reading->literals, bytes_text(&file.content), bytes_text(&today));
    bytes_append(&file.content, "\n", 1);
    strings_add(&file.names, path);
    VEC_PUSH(reading->files, file);
  } else {
    free(file.path);
    bytes_free(&file.content);
  }
  bytes_free(&today);
  free(path);
  return error;
}

static const char *take_field(const struct bytes *list, size_t *at) {
  const char *field = *at < list->size ? bytes_text(list) + *at : "";
  *at += strlen(field) + 1;
  return field;
}

/* Others cannot play a part, and may be large. */
static bool may_be_read(const struct built *built, const char *name) {
  VEC_EACH (compilation, &built->compilations) {
    if (strcmp(path_name(compilation->note.source), path_name(name)) == 0) return true;
    VEC_EACH (header, &compilation->note.headers)
      if (strcmp(path_name(*header), path_name(name)) == 0) return true;
  }
  return false;
}

static bool may_be_included(const char *name) {
  const char *dot = strrchr(path_name(name), '.');
  return !dot || strchr("chHit", dot[1]) || strcmp(dot, ".def") == 0;
}

/* A renamed file is put under both names, since old files include the one and today's commands
 * compile the other. */
char *old_files_read(const struct built *built, const char *commit, old_files_t *files,
                     struct changed_literals *literals) {
  struct bytes way_up = {0}, list = {0};
  char *error = git_run(built->root, &way_up, "rev-parse", "--show-cdup", NULL);
  if (!error)
    error = git_run(built->root, &list, GIT_DIFF, "--name-status", "-z", commit, "--", NULL);
  struct reading reading = {built, commit,
                            path_absolute(built->root, text_or(bytes_text(&way_up), ".")), files,
                            literals};
  for (size_t at = 0; !error && at < list.size;) {
    char status = *take_field(&list, &at);
    const char *old_name = take_field(&list, &at);
    const char *name = status == 'R' ? take_field(&list, &at) : old_name;
    if (status == 'R' || status == 'D')
      error = may_be_included(old_name) ? add_file(&reading, old_name, old_name) : NULL;
    /* A header that only the old files include may have changed too. */
    if (!error && status != 'D' && (may_be_included(name) || may_be_read(built, name)))
      error = add_file(&reading, status == 'A' ? NULL : old_name, name);
  }
  free(reading.top);
  bytes_free(&list);
  bytes_free(&way_up);
  return error;
}

static bool note_name(old_files_t *files, const char *name) {
  VEC_EACH (file, files) {
    if (!is_file(name, file->path)) continue;
    strings_add_once(&file->names, name);
    return file->is_read = true;
  }
  return false;
}

bool old_files_are_read(old_files_t *files, const struct compilation_note *note) {
  bool are_read = note_name(files, note->source);
  VEC_EACH (header, &note->headers)
    are_read |= note_name(files, *header);
  return are_read;
}

static void write_file(const char *path, const void *data, size_t size) {
  char *parent = path_parent(path);
  if (!directory_make(parent) || !file_write(path, data, size))
    die("cannot write %s: %s", path, strerror(errno));
  free(parent);
}

static json_t *text_for_clang(const char *text) { return json_string_nocheck(text); }

static void write_overlay(const old_files_t *files, const char *directory, enum variant variant) {
  json_t *roots = json_array();
  VEC_EACH (file, files) {
    char *copy = xformat("%s/files/%s-%td", directory, variant_key(variant), file - files->items);
    size_t mark =
        text_after(bytes_text(&file->content), BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    struct bytes text = {0};
    bytes_printf(&text, "%s",
                 variant == VARIANT_SANITIZER && !file->keeps_lines ? SHIFT_OF_LINES : "");
    bytes_append(&text, file->content.data + mark, file->content.size - mark);
    write_file(copy, text.data, text.size);
    VEC_EACH (name, &file->names)
      json_array_append_new(roots, json_pack("{s:s, s:o, s:o}", "type", "file", "name",
                                             text_for_clang(*name), "external-contents",
                                             text_for_clang(copy)));
    bytes_free(&text);
    free(copy);
  }
  json_t *overlay =
      json_pack("{s:i, s:b, s:o}", "version", 0, "use-external-names", 0, "roots", roots);
  char *path = xformat(BASE_OVERLAY_FORMAT, directory, variant_key(variant));
  char *text = json_dumps(overlay, JSON_INDENT(1));
  if (!text) die("cannot write %s: the path of a changed file is not UTF-8", path);
  write_file(path, text, strlen(text));
  free(text);
  free(path);
  json_decref(overlay);
}

void old_files_write(const old_files_t *files, const char *directory) {
  for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
    if (base_has_variant(variant)) write_overlay(files, directory, variant);
}

void old_files_free(old_files_t *files) {
  VEC_EACH (file, files) {
    free(file->path);
    strings_free(&file->names);
    bytes_free(&file->content);
  }
  VEC_FREE(files);
}
