#include "engine/export/build_target.h"

#include "engine/export/escape.h"
#include "protocol/variant_note.h"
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

/* Libtool links .libs/NAME or .libs/lt-NAME, and NAME is the script that runs it. */
static char *wrapper_of(const char *output) {
  const char *hidden = strstr(output, "/.libs/"), *name = path_name(output);
  if (!hidden) return xstrdup(output);
  return xformat("%.*s/%s", (int)(hidden - output), output, text_or(text_after(name, "lt-"), name));
}

/* CMake keeps a target's objects in CMakeFiles/TARGET.dir. Null in any other build. */
static char *cmake_name(const strings_t *recipe) {
  const char *output = path_name(recipe->items[RECIPE_OUTPUT]);
  char *best = NULL;
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++) {
    const char *start = strstr(recipe->items[i], "CMakeFiles/");
    const char *end = start ? strstr(start, ".dir/") : NULL;
    if (!end) continue;
    start += strlen("CMakeFiles/");
    char *name = xmemdup(start, end - start);
    if (best && strcmp(name, output) != 0) {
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
  char *wrapper = wrapper_of(output);
  target->program = path_between(build, wrapper);
  target->name = cmake_name(&target->recipe);
  if (!target->name) target->name = automake_name(directory, wrapper);
  free(wrapper);
  free(output);
  if (escape_is_plain(target->program) && escape_is_plain(target->name)) return (struct refusal){0};
  return (struct refusal){REFUSAL_UNSAFE_NAME, xstrdup(target->program)};
}

void build_target_close(struct build_target *target) {
  strings_free(&target->recipe);
  free(target->program);
  free(target->name);
}

void build_target_describe(const struct build_target *target, const char *build, json_t *unit) {
  char *makefile = path_between(build, target->recipe.items[RECIPE_DIRECTORY]);
  json_object_set_new(unit, "target", json_string(target->name));
  json_object_set_new(unit, "makefile", json_string(makefile));
  free(makefile);
}
