#include "engine/export/build_target.h"

#include "engine/export/escape.h"
#include "protocol/variant_note.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/recipe.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static strings_t link_recipe(const char *program) {
  struct bytes file = {0}, text = {0};
  struct variant_note note;
  if (file_read(program, &file) && variant_note_in_file(file.data, file.size, &note)) {
    char *path = xformat("%s" RECIPE_SUFFIX, note.paths[VARIANT_SANITIZER]);
    file_read(path, &text);
    free(path);
  }
  strings_t recipe = recipe_decode(bytes_text(&text));
  bytes_free(&text);
  bytes_free(&file);
  return recipe;
}

/* Libtool links .libs/NAME or .libs/lt-NAME, and NAME is the script that runs it. For a library
 * .libs/NAME.so or .libs/NAME.a there is NAME.la. */
char *build_target_libtool_file(const char *output) {
  const char *hidden = strstr(output, "/.libs/"), *name = path_name(output);
  if (!hidden) return xstrdup(output);
  int size = (int)(hidden - output);
  const char *suffix = name_in(name, "*.so *.so.*") ? strstr(name, ".so")
                       : name_in(name, "*.a")       ? strrchr(name, '.')
                                                    : NULL;
  if (suffix) return xformat("%.*s/%.*s.la", size, output, (int)(suffix - name), name);
  return xformat("%.*s/%s", size, output, text_or(text_after(name, "lt-"), name));
}

static bool is_named_after(const char *output, const char *target) {
  const char *rest = text_after(text_or(text_after(output, "lib"), output), target);
  return strcmp(output, target) == 0 || (rest && *rest == '.');
}

/* CMake keeps a target's objects in CMakeFiles/TARGET.dir. */
char *build_target_cmake_name(const strings_t *words, const char *output) {
  char *best = NULL;
  VEC_EACH (word, words) {
    const char *start = strstr(*word, "CMakeFiles/");
    const char *end = start ? strstr(start, ".dir/") : NULL;
    if (!end) continue;
    start += strlen("CMakeFiles/");
    char *name = xmemdup(start, end - start);
    if (best && !is_named_after(path_name(output), name)) {
      free(name);
    } else {
      free(best);
      best = name;
    }
  }
  return best;
}

static char *automake_name(const char *directory, const char *program) {
  char *name = path_between(directory, program);
  for (char *at = name; *at; at++)
    if (!isalnum((uint8_t)*at)) *at = '_';
  return name;
}

struct refusal build_target_open(struct build_target *target, const char *build,
                                 const char *program) {
  *target = (struct build_target){.recipe = link_recipe(program)};
  if (!target->recipe.count)
    return (struct refusal){REFUSAL_NO_LINK_RECIPE, xstrdup(path_name(program))};
  const char *directory = target->recipe.items[RECIPE_DIRECTORY];
  char *output = path_absolute(directory, target->recipe.items[RECIPE_OUTPUT]);
  char *wrapper = build_target_libtool_file(output);
  target->directory = xstrdup(directory);
  target->program = path_between(build, wrapper);
  target->name = build_target_cmake_name(&target->recipe, output);
  if (!target->name) target->name = automake_name(directory, wrapper);
  free(wrapper);
  free(output);
  if (escape_is_plain(target->program) && escape_is_plain(target->name)) return (struct refusal){0};
  return (struct refusal){REFUSAL_UNSAFE_NAME, xstrdup(target->program)};
}

/* Automake names an object TARGET-SOURCE.o if the target has flags of its own. */
struct refusal build_target_of_object(struct build_target *target, const char *directory,
                                      const char *object) {
  const char *file = path_name(object), *dash = strchr(file, '-');
  char *name = build_target_cmake_name(&(strings_t){(char **)&object, 1, 0}, object);
  *target = (struct build_target){.name = name ? name : xmemdup(file, dash ? dash - file : 0),
                                  .directory = xstrdup(directory)};
  if (escape_is_plain(target->name)) return (struct refusal){0};
  return (struct refusal){REFUSAL_UNSAFE_NAME, xstrdup(target->name)};
}

void build_target_close(struct build_target *target) {
  strings_free(&target->recipe);
  free(target->program);
  free(target->name);
  free(target->directory);
}

void build_target_describe(const struct build_target *target, const char *build, json_t *unit) {
  char *makefile = path_between(build, target->directory);
  json_object_set_new(unit, "target", json_string(target->name));
  json_object_set_new(unit, "makefile", json_string(makefile));
  if (target->program) json_object_set_new(unit, "program", json_string(target->program));
  free(makefile);
}
