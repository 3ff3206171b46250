#include "engine/driver/includes.h"

#include "roles/names.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

strings_t include_directories(const struct compilation *compilation, const char *options) {
  static const char *const known[] = {"-I", "-iquote", "-isystem", "-idirafter"};
  strings_t directories = {0};
  VEC_EACH (flag, &compilation->note.flags) {
    for (size_t i = 0; i < COUNT_OF(known); i++) {
      const char *value = text_after(*flag, known[i]);
      if (value && !*value) value = flag[1];
      if (!value || !name_in(known[i], options)) continue;
      char *directory = path_absolute(compilation->note.directory, value);
      strings_add_once(&directories, directory);
      free(directory);
    }
  }
  return directories;
}

/* The name between the quotes or brackets, or null if the line includes nothing. */
static char *included_name(char *line) {
  line += strspn(line, " \t");
  if (*line != '#') return NULL;
  line = (char *)text_after(line + 1 + strspn(line + 1, " \t"), "include");
  if (!line) return NULL;
  line += strspn(line, " \t");
  if (*line != '"' && *line != '<') return NULL;
  line[1 + strcspn(line + 1, "\">")] = 0;
  return line + 1;
}

/* The compiler does not list what it finds through -isystem, so those only have to exist. */
static bool add_first_found(const strings_t *directories, const char *name, const strings_t *listed,
                            strings_t *files) {
  bool found = false;
  VEC_EACH (directory, directories) {
    char *path = path_absolute(*directory, name);
    if (!found && (found = listed ? strings_have(listed, path) : file_exists(path)))
      strings_add_once(files, path);
    free(path);
  }
  return found;
}

strings_t direct_includes(const struct compilation *compilation, const char *file) {
  strings_t files = {0}, ordinary = include_directories(compilation, "-I -iquote");
  strings_t system = include_directories(compilation, "-isystem -idirafter");
  const strings_t *listed = &compilation->note.headers;
  char *parent = path_parent(file);
  struct bytes text = {0};
  file_read(file, &text);
  for (char *rest = (char *)text.data, *line; (line = text_take_line(&rest));) {
    const char *name = included_name(line);
    if (name && !add_first_found(&(strings_t){&parent, 1, 0}, name, listed, &files) &&
        !add_first_found(&ordinary, name, listed, &files))
      add_first_found(&system, name, NULL, &files);
  }
  bytes_free(&text);
  free(parent);
  strings_free(&system);
  strings_free(&ordinary);
  return files;
}
